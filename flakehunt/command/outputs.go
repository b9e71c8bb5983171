package command

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/snag/snag/flakehunt/internal/baseline"
	"github.com/snag/snag/flakehunt/internal/render"
	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/flakehunt/internal/summary"
	"github.com/snag/snag/internal/cli"
	"github.com/snag/snag/internal/page"
)

// outputs are the report flags, which a hunt, merge and exec share.
type outputs struct {
	json, junit, html string
	baselinePath      string
	baseline          *baseline.Baseline
}

func (o *outputs) register(flags *flag.FlagSet) {
	flags.StringVar(&o.json, "json", "", "write the report as JSON to `FILE`; - is stdout")
	flags.StringVar(&o.junit, "junit", "", "write the report as JUnit XML to `FILE`")
	flags.StringVar(&o.html, "html", "", "write the report as one web page to `FILE`")
	flags.StringVar(&o.baselinePath, "baseline", "", "exit 1 only for findings that are not in this JSON `REPORT`")
}

type reportFile struct {
	flag, path string
	kind       cli.ReportKind
	write      func(io.Writer, *report.Report) error
}

func (o *outputs) files() []reportFile {
	return []reportFile{
		{"-json", o.json, report.Kind, func(w io.Writer, r *report.Report) error { return r.WriteJSON(w) }},
		{"-junit", o.junit, render.JUnitKind, render.JUnit},
		{"-html", o.html, page.Kind, render.HTML},
	}
}

// check refuses, before any time is spent, what deliver could not do. It also reads
// the baseline, which may then be the file that -json replaces.
func (o *outputs) check(inputs ...string) error {
	taken := map[string]string{}
	for _, file := range o.files() {
		if file.path == "" {
			continue
		}
		path, err := filepath.Abs(file.path)
		if err = errors.Join(err, cli.CheckReport(file.path, file.kind, inputs...)); err != nil {
			return fmt.Errorf("%s: %w", file.flag, err)
		}
		if taken[path] != "" && file.path != os.DevNull {
			return fmt.Errorf("%s and %s both write to %s", taken[path], file.flag, file.path)
		}
		taken[path] = file.flag
	}
	if o.baselinePath != "" {
		earlier, err := report.Read(o.baselinePath)
		if err != nil {
			return fmt.Errorf("-baseline: %w", err)
		}
		o.baseline = baseline.Of(earlier)
	}
	return nil
}

// deliver prints and writes a report, and returns the exit status that it calls for.
// If one file cannot be written, the others still are.
func (o *outputs) deliver(r *report.Report, streams cli.Streams) (cli.Status, error) {
	o.baseline.Mark(r)
	terminal := streams.Out
	var problems []error
	for _, file := range o.files() {
		if file.path == "-" {
			terminal = streams.Err
		}
		problems = append(problems, cli.WriteReport(file.path, streams.Out, func(w io.Writer) error { return file.write(w, r) }))
	}
	summary.Write(terminal, r)
	if os.Getenv("GITHUB_ACTIONS") == "true" {
		if err := writeForGitHub(terminal, r); err != nil { // no flag asked for this, so the exit status stays
			fmt.Fprintf(streams.Err, "flakehunt: no job summary: %v\n", err)
		}
	}
	status, err := r.Status()
	return status, errors.Join(append(problems, err)...)
}

func writeForGitHub(log io.Writer, r *report.Report) error {
	dir := "."
	if here, err := os.Getwd(); err == nil {
		if within, err := filepath.Rel(os.Getenv("GITHUB_WORKSPACE"), here); err == nil && filepath.IsLocal(within) {
			dir = within
		}
	}
	render.Annotations(log, r, dir)
	path := os.Getenv("GITHUB_STEP_SUMMARY")
	if path == "" {
		return nil
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	return errors.Join(render.JobSummary(file, r), file.Close())
}
