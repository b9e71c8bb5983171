package command

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"runtime"
	"strings"
	"time"

	"github.com/snag/snag/internal/cli"
	"github.com/snag/snag/props/internal/check"
	"github.com/snag/snag/props/internal/schema"
	"github.com/snag/snag/props/internal/world"
	"github.com/snag/snag/props/internal/worlds/catalog"
	"github.com/snag/snag/props/internal/worlds/fault"
)

// A targetKind is what may stand before the colon of -target.
type targetKind struct {
	name, usage, does string
	// open gets what follows the colon, and a writer for its progress.
	open func(ctx context.Context, arg string, p *playing, progress io.Writer) (world.Subject, error)
}

var targetKinds = []targetKind{
	{"reference", "reference", "Snag's own implementation of every world", openReference},
	{"fault", "fault:NAME", "the reference with one known bug planted; see 'snag list faults'", openFault},
	{"exec", "exec:COMMAND", "any program that speaks the protocol; see docs/protocol.md", openExec},
	{"hadoop", "hadoop[:VERSION]", "Apache Hadoop's own classes, fetched with Maven; see docs/hadoop.md", openHadoop},
	{"yunikorn", "yunikorn[:VERSION|DIR]", "the core of Apache YuniKorn: a release, fetched with Go, or your checkout; see docs/yunikorn.md", openYuniKorn},
}

func openReference(_ context.Context, arg string, _ *playing, _ io.Writer) (world.Subject, error) {
	if arg != "" {
		return world.Subject{}, fmt.Errorf("unexpected %q after reference", arg)
	}
	return world.Subject{Target: catalog.Reference()}, nil
}

func openFault(_ context.Context, name string, _ *playing, _ io.Writer) (world.Subject, error) {
	f, err := fault.Named(name)
	return world.Subject{Target: fault.Target(f)}, err
}

// playing holds the flags of every command that plays a scenario.
type playing struct {
	flags     *flag.FlagSet
	target    string
	classpath string
	timeout   time.Duration
	parallel  int
	rules     check.Selection
}

func newPlaying(command string) *playing {
	p := &playing{flags: flag.NewFlagSet("snag "+command, flag.ContinueOnError), parallel: 1}
	p.flags.StringVar(&p.target, "target", "reference", "the `implementation` to check; see 'snag list targets'")
	p.flags.StringVar(&p.classpath, "classpath", "", "with -target hadoop, the `path` of your own build, which goes before the release")
	p.flags.DurationVar(&p.timeout, "timeout", 2*time.Second, "the longest `wait` for one reply from another process")
	p.flags.Var((*names)(&p.rules.Only), "rules", "apply only these `rules`, besides responds and want")
	p.flags.Var((*names)(&p.rules.Skip), "skip-rules", "leave out these `rules`")
	p.flags.Var((*names)(&p.rules.Also), "also-rules", "add these `rules` that are off by default")
	return p
}

func (p *playing) inParallel() {
	p.flags.IntVar(&p.parallel, "p", runtime.GOMAXPROCS(0), "`number` of scenarios to play at once")
}

// with opens the target, calls use and closes the target again.
func (p *playing) with(ctx context.Context, progress io.Writer, use func(world.Subject) error) (err error) {
	name, arg, _ := strings.Cut(p.target, ":")
	switch {
	case p.timeout <= 0:
		return fmt.Errorf("-timeout is %v; expected more than zero", p.timeout)
	case p.parallel < 1:
		return fmt.Errorf("-p is %d; expected at least 1", p.parallel)
	case p.classpath != "" && !strings.EqualFold(name, "hadoop"):
		return errors.New("-classpath means nothing without -target hadoop")
	}
	if err := p.rules.Check(catalog.Worlds); err != nil {
		return err
	}
	var usages []string
	for _, kind := range targetKinds {
		usages = append(usages, kind.usage)
		if strings.EqualFold(kind.name, name) {
			subject, err := kind.open(ctx, arg, p, progress)
			if err != nil {
				return err
			}
			err = use(subject)
			if subject.Close != nil {
				err = errors.Join(err, subject.Close())
			}
			return err
		}
	}
	return fmt.Errorf("unknown target %q; expected %s", p.target, schema.Either(usages))
}

// withJudge is with for a command that plays one scenario at a time.
func (p *playing) withJudge(ctx context.Context, progress io.Writer, use func(world.Subject, *check.Judge) error) error {
	return p.with(ctx, progress, func(subject world.Subject) error {
		judge, err := check.NewJudge(ctx, catalog.Worlds, subject, p.rules)
		if err != nil {
			return err
		}
		return errors.Join(use(subject, judge), judge.Close())
	})
}

// repeat returns the flags that make another command play in the same way.
func (p *playing) repeat() []string {
	words := []string{"-target", p.target}
	for _, name := range []string{"classpath", "timeout", "rules", "skip-rules", "also-rules"} {
		if cli.Given(p.flags, name) {
			words = append(words, "-"+name, p.flags.Lookup(name).Value.String())
		}
	}
	return words
}
