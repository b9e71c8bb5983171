package command

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/snag/snag/flakehunt/internal/build"
	"github.com/snag/snag/flakehunt/internal/config"
	"github.com/snag/snag/flakehunt/internal/goflags"
	"github.com/snag/snag/flakehunt/internal/hunt"
	"github.com/snag/snag/flakehunt/internal/merge"
	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/flakehunt/internal/runner"
	"github.com/snag/snag/flakehunt/internal/runner/gotest"
	"github.com/snag/snag/flakehunt/internal/vary"
	"github.com/snag/snag/internal/cli"
)

const huntHelp = `
Usage: flakehunt [flags] [packages] [-args test flags]
       flakehunt replay | pin | quarantine | baseline | merge | lint | exec ...   (each has -h)

Runs unmodified Go tests many times under varied conditions. For each failure it
names the cause and the line, and gives a command that brings the failure back.
go test's build and test flags (-run, -skip, -tags, -short, -timeout, ...) keep
their meaning. Packages default to ./...

Exit status: 0 nothing found, 1 findings, 2 something was not tested, 130 interrupted.

Examples:
  flakehunt -count=100
  flakehunt -run TestQuota -vary clock,tz ./plan
  flakehunt -budget 5m -changed origin/main -html flakes.html
  flakehunt -from last-night.log
`

// huntFlags are a Go hunt's command line.
type huntFlags struct {
	sharedFlags
	goFlags    goflags.Flags
	interleave interleaveFlags
	processes  int
	hang       time.Duration

	from, changed, gate, configFile, resume string
	dryRun, version                         bool
	config                                  moduleConfig
	resumed                                 *report.Report
	// coverErr says why -coverprofile could not be written, which must not cost the report.
	coverErr error
	// unhunted are the packages that failed in the log of -from, and that are not here.
	unhunted []report.Package
}

func (h *huntFlags) register(flags *flag.FlagSet) {
	h.sharedFlags.register(flags, vary.All())
	plan := &h.options.Plan
	flags.Var(&sourcesFlag{options: &h.options}, "vary", "the `SOURCES` to vary: names, all, none, or all,-NAME (default: all)")
	flags.DurationVar(&h.hang, "hang", 0, "a test running for this `TIME` is hung (default: judged from its other runs)")
	flags.DurationVar(&plan.Delay, "delay", vary.DefaultDelay, "the most `TIME` that schedule or interleave adds to one test")
	h.interleave.register(flags)
	flags.Var(&plan.Memory, "memory", "cap some runs' memory at `SIZE`, such as 512MB")
	flags.IntVar(&h.processes, "p", 0, "run `N` processes at once (default: enough to keep the cores busy)")
	flags.StringVar(&h.from, "from", "", "hunt what failed in this CI `LOG`")
	flags.StringVar(&h.changed, "changed", "", "hunt only packages affected by the change since this git `REF`")
	flags.StringVar(&h.gate, "gate", gateAll, "with -changed, `WHICH` tests can fail the hunt: all, or only new and changed ones (changed)")
	flags.StringVar(&h.configFile, "config", "", "read this `FILE`, or none, in place of the module's "+config.FileName)
	flags.StringVar(&h.resume, "resume", "", "do the runs that this partial JSON `REPORT` lacks, and report them all")
	flags.BoolVar(&h.dryRun, "n", false, "time one plain run of each package, and say what the hunt would do")
	flags.BoolVar(&h.version, "version", false, "print what was built")
}

func sourcesHelp() string {
	help := "\nSources:\n"
	for _, source := range vary.All() {
		help += fmt.Sprintf("  %-10s %s\n", source, source.Doc)
	}
	return help
}

func (h *huntFlags) complete(flags *flag.FlagSet) error {
	if err := h.takeSettings(flags); err != nil {
		return fmt.Errorf("-resume %s: %w", h.resume, err)
	}
	plan, named, json := &h.options.Plan, h.options.Named, h.outputs.json
	switch {
	case cli.Given(flags, "p") && h.processes < 1:
		return errors.New("-p must be at least 1")
	case h.gate != gateAll && h.gate != gateChanged:
		return fmt.Errorf("-gate %s: want all or changed", h.gate)
	case h.gate == gateChanged && h.changed == "":
		return errors.New("-gate changed needs -changed, the git ref to compare with")
	case h.processes > 4096:
		return errors.New("-p is limited to 4096")
	case h.hang < 0 || plan.Delay < 0:
		return errors.New("-hang and -delay must not be negative")
	case named.Has(vary.Memory) && plan.Memory == 0:
		return errors.New("-vary memory needs -memory, the cap")
	case named.Has(vary.Schedule) && plan.Delay == 0:
		return errors.New("-vary schedule needs a -delay above 0")
	case strings.HasSuffix(json, "...") || strings.HasPrefix(json, "-") && json != "-":
		return fmt.Errorf("-json takes a file here, unlike go test's, and %s does not look like one; use -json - for stdout", json)
	}
	if plan.Memory == 0 {
		plan.Vary = plan.Vary.Without(vary.Memory)
	}
	// The interleave source makes goroutines late too, which one who leaves out schedule does not want.
	if !plan.Vary.Has(vary.Schedule) && !named.Has(vary.Interleave) && plan.Vary.Has(vary.Interleave) {
		plan.Delay = 0
	}
	if plan.Delay == 0 {
		plan.Vary = plan.Vary.Without(vary.Schedule)
	}
	if err := h.interleave.applyToHunt(flags, plan); err != nil {
		return err
	}
	if err := cli.CheckReport(h.goFlags.CoverProfile, cli.MarkedReport("a coverage profile", "mode: ")); err != nil {
		return fmt.Errorf("-coverprofile: %w", err)
	}
	h.repeatFlags(flags, "vary", "delay", "time", "leaks", "memory", "p", "config")
	return h.sharedFlags.complete(flags, h.from)
}

// takeGoFlags gives the hunt what it must know of go test's flags, once GOFLAGS has been read.
func (h *huntFlags) takeGoFlags(flags *flag.FlagSet) {
	o := &h.options
	o.Shuffle, o.Narrowed = h.goFlags.Shuffle, h.goFlags.Run+h.goFlags.Skip != ""
	o.InEveryRun = o.Plan.Vary.Where(func(source *vary.Source) bool { return setsSource(flags, source) })
}

// setsSource reports whether a flag of go test sets the source for every run.
func setsSource(flags *flag.FlagSet, source *vary.Source) bool {
	f := flags.Lookup(source.GoTestFlag)
	return f != nil && f.Value.String() != f.DefValue
}

// recordedFlags are those that shards of one hunt must share, besides the ones that a report has fields for.
func (h *huntFlags) recordedFlags() []string {
	words := append(h.goFlags.Words(), "-delay="+h.options.Plan.Delay.String())
	for _, flag := range [][2]string{{"-run=", h.goFlags.Run}, {"-memory=", h.options.Plan.Memory.String()}} {
		if flag[1] != "" {
			words = append(words, flag[0]+flag[1])
		}
	}
	return append(words, h.interleave.recorded()...)
}

// parseHunt reads the command line twice: to find the configuration file, and then on top of that file's flags.
func parseHunt(args []string, streams cli.Streams) (h *huntFlags, flags *flag.FlagSet, patterns []string, err error) {
	fresh := func() (*huntFlags, *flag.FlagSet) {
		h, flags := &huntFlags{}, flag.NewFlagSet("flakehunt", flag.ContinueOnError)
		h.register(flags)
		h.goFlags.Register(flags)
		return h, flags
	}
	first, flags := fresh()
	if _, err := cli.Parse(flags, first.goFlags.CutArgs(args), huntHelp+sourcesHelp(), streams.Out); err != nil {
		return nil, nil, nil, err
	}
	h, flags = fresh()
	if h.config, err = openConfig(first.configFile, first.goFlags.Dir); err != nil {
		return nil, nil, nil, err
	}
	if err := h.config.applyFlags(h, flags); err != nil {
		return nil, nil, nil, err
	}
	h.config.applyEntries(&h.options)
	patterns, err = cli.Parse(flags, h.goFlags.CutArgs(args), "", io.Discard)
	warnOfIgnored(h.goFlags.Ignored, streams)
	return h, flags, patterns, err
}

func runHunt(ctx context.Context, streams cli.Streams, args []string) (cli.Status, error) {
	h, flags, patterns, err := parseHunt(args, streams)
	if err != nil {
		return cli.Trouble, err
	}
	if h.version {
		fmt.Fprintln(streams.Out, "flakehunt", cli.Version())
		return cli.Clean, nil
	}
	if len(patterns) == 0 {
		patterns = []string{"./..."}
	}
	if err := h.complete(flags); err != nil {
		return cli.Trouble, err
	}
	toolchain, err := openToolchain(ctx, flags, &h.goFlags)
	if err != nil {
		return cli.Trouble, err
	}
	h.takeGoFlags(flags)
	packages, err := h.choosePackages(ctx, toolchain, patterns, streams)
	if err != nil {
		return cli.Trouble, err
	}
	if h.dryRun {
		return h.preview(ctx, toolchain, packages, streams)
	}
	base := h.newBaseCheck(ctx, toolchain, packages, h.progressStream(streams))
	defer base.close()
	h.options.IsUngated = base.isUngated
	r, err := h.makeReport(ctx, toolchain, patterns, packages, streams)
	if err != nil {
		return cli.Trouble, err
	}
	// The findings are delivered even if the base cannot be read.
	baseErr := base.compare(ctx, r)
	status, err := h.outputs.deliver(r, streams)
	return status, errors.Join(err, baseErr, h.coverErr)
}

// makeReport hunts the packages, or what a resumed report lacks of them.
func (h *huntFlags) makeReport(ctx context.Context, toolchain build.Toolchain, patterns []string, packages []build.Package, streams cli.Streams) (r *report.Report, err error) {
	var source string
	if h.options.Shard.Of > 0 || h.outputs.json != "" || h.resume != "" { // another hunt may be added to this one
		if source, err = toolchain.SourceDigest(ctx, h.goFlags.List(), patterns); err != nil {
			return nil, err
		}
	}
	remaining, err := h.remaining(slices.Clone(packages), source)
	if err != nil {
		return nil, fmt.Errorf("-resume %s: %w", h.resume, err)
	}
	if r, err = h.huntPackages(ctx, toolchain, remaining, streams); err != nil {
		return nil, err
	}
	r.Source, r.Packages = source, append(r.Packages, h.unhunted...)
	r.Go, r.Flags, r.Unaffected = toolchain.GOVERSION, h.recordedFlags(), h.changed != "" && len(packages) == 0
	if h.resumed != nil {
		r = merge.Resumed(h.resumed, r)
	}
	r.Notes = append(r.Notes, h.config.unmatchedEntries(r, h.options.Narrowed)...)
	return r, nil
}

func (h *huntFlags) huntPackages(ctx context.Context, toolchain build.Toolchain, packages []build.Package, streams cli.Streams) (*report.Report, error) {
	progress := cli.NewProgress(h.progressStream(streams), "runs", 0)
	var notes []report.Note
	workspace, err := gotest.NewWorkspace(gotest.Options{
		Toolchain: toolchain, Flags: &h.goFlags, Processes: h.processes, Overlay: len(h.options.Plan.Vary) > 0,
		Hang: h.hang, FirstHangLimit: hunt.FirstHangLimit(h.options.Budget, gotest.DefaultFirstHangLimit), Say: progress.Say,
		Warn: func(text string) {
			notes = append(notes, report.Note{Text: text})
			progress.Say("warning: " + cli.Printable(text))
		},
	})
	if err != nil {
		progress.Close()
		return nil, err
	}
	defer workspace.Close()
	h.options.Cores, h.options.Plan.Zones = workspace.Cores(), vary.ZonesIn(toolchain.GOROOT)
	suites := make([]runner.Suite, len(packages))
	for i, pkg := range packages {
		suites[i] = workspace.Suite(pkg)
	}
	r, err := h.hunt(ctx, progress, suites)
	if err != nil {
		return nil, err
	}
	r.Notes = append(r.Notes, notes...)
	h.coverErr = cli.WriteReport(h.goFlags.CoverProfile, streams.Out, workspace.WriteCoverage)
	return r, nil
}
