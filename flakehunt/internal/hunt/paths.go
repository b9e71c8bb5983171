package hunt

import (
	"strings"

	"github.com/snag/snag/flakehunt/internal/runner"
)

// mostPaths bounds the memory for one test's interleavings. Its count stops there.
const mostPaths = 1 << 20

// paths are the ways in which one top-level test has gone, in the runs that report them.
type paths struct {
	steps map[uint64]struct{}
	seeds int // of the search
	draws bool
}

// coverage is a test's paths as counts.
type coverage struct {
	seeds, interleavings int
	draws                bool
}

// notePaths must be called with the lock held.
func (p *packageHunt) notePaths(result *runner.Result, bySearch bool) {
	for _, repetition := range result.Trace.Repetitions {
		for _, test := range repetition.Tests {
			if strings.Contains(test.Test, "/") || test.Skipped {
				continue
			}
			seen := p.paths[test.Test]
			if seen == nil {
				seen = &paths{steps: map[uint64]struct{}{}}
				p.paths[test.Test] = seen
			}
			if len(seen.steps) < mostPaths {
				seen.steps[test.Path.Steps] = struct{}{}
			}
			seen.draws = seen.draws || test.Path.Draws > 0
			if bySearch {
				seen.seeds++
			}
		}
	}
}

func (p *packageHunt) coverageOf(test string) coverage {
	p.mu.Lock()
	defer p.mu.Unlock()
	seen := p.paths[test]
	if seen == nil {
		return coverage{}
	}
	return coverage{seeds: seen.seeds, interleavings: len(seen.steps), draws: seen.draws}
}
