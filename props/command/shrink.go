package command

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/snag/snag/internal/cli"
	"github.com/snag/snag/props/internal/check"
	"github.com/snag/snag/props/internal/world"
	"github.com/snag/snag/props/internal/worlds/catalog"
	"github.com/snag/snag/props/scenario"
)

const shrinkHelp = `
Usage: snag shrink [flags] FILE

Prints the smallest scenario that breaks the same rule in the same way, headed by its story.
FILE is a scenario, a crasher saved by go test -fuzz, or - for standard input. It is left as it is.

Examples:
  snag shrink -target 'exec:./my-plan' big.yaml > small.yaml
  snag shrink testdata/fuzz/FuzzPlan/582528ddfad69eb5`

const pinHelp = `
Usage: snag pin [flags] FILE

Minimizes a failure as 'snag shrink' does, and files it as a regression. Each want is filled in from
the reference if a correct target must answer as the reference does. It never overwrites a file,
or files the same scenario twice.
FILE may also be the scenario itself, in braces, as failing tests print it. Without -target,
a scenario that the reference passes is filed without being shrunk.

Examples:
  snag pin -target hadoop -out regressions/hadoop findings/overflow.yaml
  snag pin testdata/fuzz/FuzzPlan/582528ddfad69eb5`

const oneFailure = "one scenario file or fuzz crasher"

// A failureInput is a scenario as shrink and pin pass it on.
type failureInput struct {
	scenario.Scenario
	stem string
	// minimal says that the scenario is known to fail, and has been shrunk.
	minimal bool
}

func runShrink(ctx context.Context, streams cli.Streams, args []string) (cli.Status, error) {
	p := newPlaying("shrink")
	operand, err := parseOne(p.flags, args, shrinkHelp, oneFailure, streams.Out)
	if err != nil {
		return cli.Trouble, err
	}
	s, err := p.minimize(ctx, streams, operand)
	if err == nil && !s.minimal {
		err = errors.New("the scenario breaks no rule on the reference, so there is nothing to shrink; name the implementation that fails with -target")
	}
	if err != nil {
		return cli.Trouble, err
	}
	_, err = io.WriteString(streams.Out, s.String())
	return cli.Clean, err
}

// minimize shrinks the operand if it fails. That it passes is an error only on a target that was asked for.
func (p *playing) minimize(ctx context.Context, streams cli.Streams, operand string) (s failureInput, err error) {
	err = p.withJudge(ctx, streams.Err, func(subject world.Subject, judge *check.Judge) error {
		if s, err = readFailure(ctx, operand, subject, streams); err != nil {
			return err
		}
		w, err := catalog.World(s.World())
		if err != nil {
			return err
		}
		wrong := check.FirstWrongWant(w, s.Scenario)
		if wrong != nil {
			fmt.Fprintf(streams.Err, "warning: the reference does not meet the want of %s, which is replaced; %s\n", check.Where(*wrong), cli.Printable(wrong.Message))
		}
		// The file of a finding already has the wants that a correct target must meet.
		if s.Breaks == nil || wrong != nil {
			s.Scenario = check.WithWants(w, s.Scenario)
		}
		outcome, err := judge.Examine(s.Scenario)
		switch {
		case err != nil || outcome.Skipped != nil:
			return errors.Join(err, outcome.Skipped)
		case !outcome.Failed() && cli.Given(p.flags, "target"):
			return fmt.Errorf("the scenario breaks no rule on %s, so there is nothing to shrink", subject.Name)
		case !outcome.Failed():
			return nil
		}
		shrinking, cancel := context.WithTimeout(ctx, check.ShrinkTime)
		defer cancel()
		finding, err := judge.Minimize(shrinking, outcome)
		if err = errors.Join(err, ctx.Err()); err != nil {
			return err
		}
		fmt.Fprintf(streams.Err, "shrunk from %s to %d\n", counted(len(s.Steps), "step"), len(finding.Run.Scenario.Steps))
		if !finding.Minimal {
			fmt.Fprintln(streams.Err, "shrinking ran out of time; shrink the result again to go on")
		}
		s = failureInput{finding.Scenario(), finding.Stem(), true}
		return nil
	})
	return s, err
}

func runPin(ctx context.Context, streams cli.Streams, args []string) (cli.Status, error) {
	p := newPlaying("pin")
	dir := p.flags.String("out", "regressions", "the `directory` to file it in")
	name := p.flags.String("name", "", "the file's `name`, without .yaml (default: from what goes wrong)")
	story := p.flags.String("story", "", "the `text` to head the file with (default: the rule and how it was broken)")
	asIs := p.flags.Bool("as-is", false, "file the scenario unplayed, with its own wants: for a bug in the reference itself")
	operand, err := parseOne(p.flags, args, pinHelp, oneFailure, streams.Out)
	if err != nil {
		return cli.Trouble, err
	}
	var s failureInput
	if *asIs {
		s, err = readFailure(ctx, operand, world.Subject{Target: catalog.Reference()}, streams)
	} else {
		s, err = p.minimize(ctx, streams, operand)
		if err == nil && !s.minimal && *story == "" {
			fmt.Fprintln(streams.Err, "the scenario passes on the reference, so it is not shrunk; give -target to minimize it")
		}
	}
	if err != nil {
		return cli.Trouble, err
	}
	if *story != "" {
		s.Comment = check.Wrap(*story)
	}
	if *name != "" {
		s.stem = strings.TrimSuffix(*name, ".yaml")
	}
	path, fresh, err := fileOnce(*dir, check.Slug(s.stem), s.Scenario, *asIs)
	if err != nil {
		return cli.Trouble, err
	}
	if fresh {
		fmt.Fprintln(streams.Out, "pinned", cli.Printable(path))
	} else {
		fmt.Fprintln(streams.Out, "already pinned as", cli.Printable(path))
	}
	return cli.Clean, nil
}

// fileOnce returns the file in dir that holds the scenario, writing it under a free name if there is none.
// With ownWants, that file must also state the scenario's wants.
func fileOnce(dir, stem string, s scenario.Scenario, ownWants bool) (path string, fresh bool, err error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", false, err
	}
	existing, _ := check.LoadAll(dir) // a file that cannot be read is no duplicate, and its name stays taken
	for _, file := range existing {
		switch {
		case !check.Same(file.Scenario, s):
		case ownWants && !check.WantsAllOf(file.Scenario, s):
			return "", false, fmt.Errorf("%s has the same steps with other wants; edit or remove it", file.Path)
		default:
			return file.Path, false, nil
		}
	}
	if stem == "" {
		stem = "scenario"
	}
	path = filepath.Join(dir, stem+".yaml")
	for n := 2; ; n++ {
		claim, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
		if errors.Is(err, fs.ErrExist) {
			path = filepath.Join(dir, fmt.Sprintf("%s-%d.yaml", stem, n))
			continue
		}
		if err != nil {
			return "", false, err
		}
		_, err = claim.WriteString(s.String())
		if err = errors.Join(err, claim.Close()); err != nil {
			return "", false, errors.Join(err, os.Remove(path))
		}
		return path, true, nil
	}
}
