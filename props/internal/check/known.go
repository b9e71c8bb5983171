package check

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/snag/snag/props/internal/rule"
	"github.com/snag/snag/props/scenario"
)

// A File is a scenario and where it was read.
type File struct {
	Path     string
	Scenario scenario.Scenario
}

// Find lists the scenario files in and below a directory, in order, passing over hidden ones.
// A path that is not a directory is listed as it is.
func Find(path string) (paths []string, err error) {
	info, err := os.Stat(path)
	if err != nil || !info.IsDir() {
		return []string{path}, err
	}
	// The separator makes the walk enter a link to a directory.
	root := path + string(filepath.Separator)
	err = filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		hidden := name != root && strings.HasPrefix(entry.Name(), ".")
		switch extension := strings.ToLower(filepath.Ext(name)); {
		case hidden && entry.IsDir():
			return filepath.SkipDir
		case !hidden && !entry.IsDir() && (extension == ".yaml" || extension == ".yml"):
			paths = append(paths, name)
		}
		return nil
	})
	return paths, err
}

// LoadAll reads what Find lists. It returns the good files along with the errors of the others.
func LoadAll(path string) (files []File, err error) {
	paths, err := Find(path)
	if err != nil {
		return nil, err
	}
	for _, path := range paths {
		s, loadErr := scenario.Load(path)
		if err = errors.Join(err, loadErr); loadErr == nil {
			files = append(files, File{path, s})
		}
	}
	return files, err
}

// Known is how a target fares on findings that were pinned earlier.
type Known struct {
	// Fixed lists the files that now pass.
	Fixed []string
	// Changed says which files fail in another way than they were pinned for. They excuse nothing.
	Changed []string
	// Each failing file is here as it stands and as it shrinks, with its path in Known.
	findings []Finding
}

// FileOf returns the known file that is taken to have the same cause as the finding, or "".
func (k Known) FileOf(f Finding) string {
	at := slices.IndexFunc(k.findings, func(known Finding) bool { return known.key() == f.key() })
	if at < 0 {
		at = slices.IndexFunc(k.findings, func(known Finding) bool { return known.covers(f) })
	}
	if at < 0 {
		return ""
	}
	return k.findings[at].Known
}

// Explains returns the known file that has the same cause as a failure, or "".
func (k Known) Explains(ctx context.Context, judge *Judge, failure Outcome) (string, error) {
	if len(k.findings) == 0 {
		return "", nil
	}
	for _, known := range k.findings {
		if Same(known.Run.Scenario, failure.Run.Scenario) {
			return known.Known, nil
		}
	}
	ctx, cancel := context.WithTimeout(ctx, ShrinkTime)
	defer cancel()
	worker := &shrinker{Judge: judge, ctx: ctx}
	file := k.FileOf(worker.minimize(newFinding(failure)))
	return file, worker.err
}

// Recall plays the known files. Each that still fails is known both as it stands and as it shrinks.
func (p *Pool) Recall(ctx context.Context, files []File) (Known, error) {
	shrinking, cancel := context.WithTimeout(ctx, ShrinkTime)
	defer cancel()
	passed, changed, findings := make([]bool, len(files)), make([]string, len(files)), make([][]Finding, len(files))
	err := p.Each(ctx, len(files), func(judge *Judge, i int) error {
		outcome, err := judge.Examine(files[i].Scenario)
		if err != nil || !outcome.Failed() {
			passed[i] = err == nil && outcome.Skipped == nil
			return err
		}
		worker, f := &shrinker{Judge: judge, ctx: shrinking}, newFinding(outcome)
		if f.differsFromPinned(files[i]) {
			changed[i] = fmt.Sprintf("%s now fails with %q, which is not what it was pinned for, so it excuses nothing", files[i].Path, f.Kind)
			return nil
		}
		worker.name(&f)
		if findings[i] = []Finding{f}; !f.hangs() {
			findings[i] = append(findings[i], worker.minimize(f))
		}
		return worker.err
	})
	var known Known
	for i, file := range files {
		if passed[i] {
			known.Fixed = append(known.Fixed, file.Path)
		}
		if changed[i] != "" {
			known.Changed = append(known.Changed, changed[i])
		}
		for _, f := range findings[i] {
			f.Known = file.Path
			known.findings = append(known.findings, f)
		}
	}
	return known, err
}

// Locate says where in a file a violation of this outcome lies, as "path:line: step n".
func (o Outcome) Locate(file File, v rule.Violation) string {
	steps := o.Run.Scenario.Steps
	switch {
	case len(steps) > 0 && (len(steps) > len(file.Scenario.Steps) || &steps[0] != &file.Scenario.Steps[0]):
		return fmt.Sprintf("%s: %s of a variation that 'snag shrink' shows", file.Path, Where(v))
	case v.Step < 0 || v.Step >= len(steps) || steps[v.Step].Line == 0:
		return fmt.Sprintf("%s: %s", file.Path, Where(v))
	}
	return fmt.Sprintf("%s:%d: %s", file.Path, steps[v.Step].Line, Where(v))
}
