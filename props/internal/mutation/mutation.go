// Package mutation measures the scheduler rules against bugs that nobody chose. It makes every small
// mechanical change to the reference schedulers, compiles them all into one program through a build overlay,
// and has that program try them one at a time.
package mutation

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
)

const module = "github.com/snag/snag"

var mutatedPackages = []string{module + "/core/capacity", module + "/core/fair", module + "/core/preempt"}

// A Mutant is one change to the source.
type Mutant struct {
	// Place is the file, from the module's root, with the line and column.
	Place string
	// Change says what is replaced by what.
	Change string
	Verdict
}

// A Verdict is how a mutant fared.
type Verdict struct {
	// ID counts the mutants from 1.
	ID int
	// Differing counts the cases, up to the first that broke a rule, in which it did not answer as the reference does.
	Differing int
	// Rule is the rule that caught it, or "".
	Rule string
}

// Options bound a measurement.
type Options struct {
	// Cases is the number of scenarios of each world, and Seed decides them.
	Cases int
	Seed  string
	// Only, if not empty, keeps the mutants whose place starts with one of these.
	Only     []string
	Parallel int
}

// A Job is what one worker process is sent.
type Job struct {
	Cases   int
	Seed    string
	Mutants []int
}

// A Build is a program that holds every mutant.
type Build struct {
	Mutants []Mutant
	options Options
	scratch string
}

// Compile needs Go, and a clone of Snag as the working directory. Remove deletes what it made.
func Compile(ctx context.Context, options Options) (*Build, error) {
	sources, mutants, err := mutateAll(ctx)
	if err != nil {
		return nil, fmt.Errorf("mutating needs Go, and a clone of Snag as the working directory: %w", err)
	}
	mutants = slices.DeleteFunc(mutants, func(m Mutant) bool {
		return len(options.Only) > 0 && !slices.ContainsFunc(options.Only, func(prefix string) bool { return strings.HasPrefix(m.Place, prefix) })
	})
	if len(mutants) == 0 {
		return nil, fmt.Errorf("no mutant lies in %s; expected the likes of core/fair or core/fair/preempt.go", strings.Join(options.Only, " or "))
	}
	scratch, err := os.MkdirTemp("", "snag-")
	if err != nil {
		return nil, err
	}
	b := &Build{mutants, options, scratch}
	if err := b.compile(ctx, sources); err != nil {
		return nil, errors.Join(err, b.Remove())
	}
	return b, nil
}

// Remove deletes the program.
func (b *Build) Remove() error { return os.RemoveAll(b.scratch) }

func (b *Build) worker() string { return filepath.Join(b.scratch, "worker.exe") }

func (b *Build) compile(ctx context.Context, sources map[string]string) error {
	replace := map[string]string{}
	for path, source := range sources {
		replace[path] = filepath.Join(b.scratch, fmt.Sprint(len(replace), ".go"))
		if err := os.WriteFile(replace[path], []byte(source), 0o600); err != nil {
			return err
		}
	}
	overlay, err := json.Marshal(struct{ Replace map[string]string }{replace})
	if err != nil {
		return err
	}
	overlayPath := filepath.Join(b.scratch, "overlay.json")
	if err := os.WriteFile(overlayPath, overlay, 0o600); err != nil {
		return err
	}
	output, err := exec.CommandContext(ctx, "go", "build", "-overlay", overlayPath, "-o", b.worker(), module+"/props/internal/mutation/worker").CombinedOutput()
	if err != nil {
		return fmt.Errorf("building the mutants: %w\n%s", err, output)
	}
	return nil
}

// Try fills in the verdict of each mutant, calling done after each.
func (b *Build) Try(ctx context.Context, done func()) error {
	group, ctx := errgroup.WithContext(ctx)
	workers := min(b.options.Parallel, len(b.Mutants))
	for worker := range workers {
		var share []*Mutant
		for i := worker; i < len(b.Mutants); i += workers {
			share = append(share, &b.Mutants[i])
		}
		group.Go(func() error { return b.runWorker(ctx, share, done) })
	}
	return group.Wait()
}

func (b *Build) runWorker(ctx context.Context, mutants []*Mutant, done func()) error {
	job := Job{Cases: b.options.Cases, Seed: b.options.Seed}
	for _, m := range mutants {
		job.Mutants = append(job.Mutants, m.ID)
	}
	request, err := json.Marshal(job)
	if err != nil {
		return err
	}
	var stderr bytes.Buffer
	command := exec.CommandContext(ctx, b.worker())
	command.Stdin, command.Stderr = bytes.NewReader(request), &stderr
	stdout, err := command.StdoutPipe()
	if err != nil {
		return err
	}
	if err := command.Start(); err != nil {
		return err
	}
	verdicts := json.NewDecoder(stdout)
	for _, m := range mutants {
		if err := verdicts.Decode(&m.Verdict); err != nil {
			err = errors.Join(err, command.Wait(), ctx.Err())
			return fmt.Errorf("trying the mutant at %s: %w\n%.2000s", m.Place, err, stderr.String())
		}
		done()
	}
	return command.Wait()
}
