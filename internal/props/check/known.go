package check

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/snag/snag/internal/props/rule"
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
	Fixed   []string
	failing []File
	files   map[string]string // by key
}

// FileOf returns the known file that has the same cause as the finding, or "".
func (k Known) FileOf(f Finding) string { return k.files[f.key()] }

// Explains returns the known file that has the same cause as a failure, or "".
func (k Known) Explains(ctx context.Context, judge *Judge, failure Outcome) (string, error) {
	if len(k.files) == 0 {
		return "", nil
	}
	for _, file := range k.failing {
		if Same(file.Scenario, failure.Run.Scenario) {
			return file.Path, nil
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
	outcomes, keys := make([]Outcome, len(files)), make([][]string, len(files))
	err := p.Each(ctx, len(files), func(judge *Judge, i int) (err error) {
		if outcomes[i], err = judge.Examine(files[i].Scenario); err != nil || !outcomes[i].Failed() {
			return err
		}
		worker, f := &shrinker{Judge: judge, ctx: shrinking}, newFinding(outcomes[i])
		worker.name(&f)
		if keys[i] = []string{f.key()}; !f.hangs() {
			keys[i] = append(keys[i], worker.minimize(f).key())
		}
		return worker.err
	})
	known := Known{files: map[string]string{}}
	for i, file := range files {
		if outcomes[i].Run != nil && !outcomes[i].Failed() {
			known.Fixed = append(known.Fixed, file.Path)
		}
		if outcomes[i].Failed() {
			known.failing = append(known.failing, File{file.Path, outcomes[i].Run.Scenario})
		}
		for _, key := range keys[i] {
			if known.files[key] == "" {
				known.files[key] = file.Path
			}
		}
	}
	return known, err
}

// Locate says where in a file a violation of this outcome lies, as "path:line: step n".
func (o Outcome) Locate(file File, v rule.Violation) string {
	steps := o.Run.Scenario.Steps
	switch {
	case len(steps) > 0 && (len(steps) != len(file.Scenario.Steps) || &steps[0] != &file.Scenario.Steps[0]):
		return fmt.Sprintf("%s: %s of a variation that 'snag shrink' shows", file.Path, Where(v))
	case v.Step < 0 || v.Step >= len(steps) || steps[v.Step].Line == 0:
		return fmt.Sprintf("%s: %s", file.Path, Where(v))
	}
	return fmt.Sprintf("%s:%d: %s", file.Path, steps[v.Step].Line, Where(v))
}
