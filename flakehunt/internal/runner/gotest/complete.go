package gotest

import (
	"context"
	"slices"

	"github.com/snag/snag/flakehunt/internal/failure"
	"github.com/snag/snag/flakehunt/internal/goflags"
	"github.com/snag/snag/flakehunt/internal/runner"
	"github.com/snag/snag/flakehunt/internal/vary"
)

// maxPattern keeps -test.run below the system's limit on one argument (Windows has the lowest).
const maxPattern = 28 << 10

// mostSpeltOut is the most tests whose names -test.run spells out. A shorter pattern needs a process that lists all tests.
const mostSpeltOut = 20

// runAll runs a job's processes: one, or one for each group of tests that is to run apart.
func (s *Suite) runAll(ctx context.Context, l launch, result *runner.Result) error {
	if l.job.Complete {
		l.skip = s.pace.alwaysHung()
	}
	l.skip = append(l.skip, l.job.Skip...)
	groups := [][]string{l.job.Tests}
	if l.job.Conditions.Alone {
		tests, err := s.selected(ctx, l)
		if err != nil {
			return err
		}
		groups = make([][]string, min(len(tests), max(1, l.job.Groups)))
		for i, test := range tests {
			groups[i%len(groups)] = append(groups[i%len(groups)], test)
		}
	}
	log := clip{limit: maxLog}
	defer func() { result.Log = log.String() }()
	for number := 0; len(groups) > 0; number++ {
		l.job.Tests, groups = groups[0], groups[1:]
		if len(l.job.Tests) > mostSpeltOut && l.all == nil {
			var err error
			if l.all, err = s.list(ctx, l); err != nil {
				return err
			}
		}
		earlier := len(result.Failures)
		t, stoppedBy, err := s.execute(ctx, l, result)
		if err != nil {
			return err
		}
		for i := earlier; i < len(result.Failures); i++ {
			result.Failures[i].Process = number
		}
		log.add([]byte(t.log.String()))
		if stoppedBy == "" || !l.job.Complete || len(t.attempts) == 0 || s.silent.Load() {
			continue
		}
		hidden, err := s.hidden(ctx, l, t, stoppedBy)
		if err != nil {
			return err
		}
		// Each further process leaves out one more test that stopped a process, so this ends.
		if stoppedBy != failure.OutsideTests && !slices.Contains(l.skip, stoppedBy) {
			l.skip = append(l.skip, stoppedBy)
		} else if len(hidden) >= len(l.job.Tests) && l.job.Tests != nil {
			continue
		}
		groups = append(chunks(hidden), groups...)
	}
	return nil
}

// hidden lists the top-level tests that a process did not finish.
func (s *Suite) hidden(ctx context.Context, l launch, t *transcript, stoppedBy string) ([]string, error) {
	tests, err := s.selected(ctx, l)
	finishes := map[string]int{}
	for _, test := range t.attempts {
		if test.outcome != 0 {
			finishes[test.name]++
		}
	}
	return slices.DeleteFunc(tests, func(test string) bool {
		if test == vary.TopLevel(stoppedBy) {
			return test == stoppedBy // a subtest's siblings still need their parent
		}
		return finishes[test] >= max(1, l.job.Conditions.Repeat) || slices.Contains(l.skip, test)
	}), err
}

// selected lists the top-level tests that the launch asks for.
func (s *Suite) selected(ctx context.Context, l launch) ([]string, error) {
	if l.job.Tests != nil {
		return slices.Clone(l.job.Tests), nil
	}
	tests, err := s.list(ctx, l)
	selects := goflags.Selects(s.workspace.Flags.Run)
	return slices.DeleteFunc(slices.Clone(tests), func(test string) bool { return !selects(test) }), err
}

func chunks(tests []string) [][]string {
	var groups [][]string
	size := maxPattern
	for _, test := range tests {
		size += len(test) + 1
		if size > maxPattern {
			groups, size = append(groups, nil), len(test)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], test)
	}
	return groups
}
