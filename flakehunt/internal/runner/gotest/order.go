package gotest

import (
	"context"
	"fmt"
	"math/rand"
	"regexp"
	"slices"
	"strings"

	"github.com/snag/snag/flakehunt/internal/build"
	"github.com/snag/snag/flakehunt/internal/runner"
	"github.com/snag/snag/flakehunt/internal/vary"
)

var listedName = regexp.MustCompile(`(?m)^(?:Test|Fuzz|Example)[\pL\pN_]*\r?$`)

// list asks the binary for its top-level tests, in their own order.
func (s *Suite) list(ctx context.Context, l launch) ([]string, error) {
	if s.silent.Load() {
		return s.declaredTests(), nil
	}
	return s.names.get(ctx, func() ([]string, error) {
		var out strings.Builder
		l.job, l.skip, l.query = runner.Job{Echo: &out}, nil, []string{"-test.list=."}
		_, _, err := s.execute(ctx, l, &runner.Result{Outcomes: map[string]runner.Outcome{}})
		return distinct(strings.Fields(strings.Join(listedName.FindAllString(out.String(), -1), " "))), err
	})
}

// resolveOrder turns a sequence of names into a shuffle seed that gives it. The seed
// for an order changes whenever a test is added, which is why pins store the names.
func (s *Suite) resolveOrder(ctx context.Context, c vary.Conditions) (vary.Conditions, error) {
	if len(c.Sequence) == 0 {
		return c, nil
	}
	if len(c.Sequence) > vary.MaxSequence {
		return c, fmt.Errorf("order names %d tests; the limit is %d", len(c.Sequence), vary.MaxSequence)
	}
	binary, err := s.Binary(ctx, build.Variant{})
	if err != nil {
		return c, err
	}
	tests, err := s.list(ctx, launch{binary: binary})
	if err != nil {
		return c, err
	}
	for _, test := range c.Sequence {
		if !slices.Contains(tests, test) {
			return c, fmt.Errorf("%s has no %s", s.Package.ImportPath, test)
		}
	}
	seed, found := shuffleSeedFor(tests, c.Sequence)
	if !found {
		return c, fmt.Errorf("no shuffle runs %s in that order: fuzz targets and examples always come last", strings.Join(c.Sequence, ", "))
	}
	c.Shuffle, c.Sequence = seed, nil
	return c, nil
}

// shuffleSeedFor repeats the testing package's shuffle until it gives the sequence. Seed 0 stands for none.
func shuffleSeedFor(tests, sequence []string) (seed int64, found bool) {
	const tries = 100_000
	shuffled := slices.IndexFunc(append(slices.Clone(tests), ""), func(test string) bool { return !strings.HasPrefix(test, "Test") })
	order := make([]string, len(tests))
	for seed := range int64(tries) {
		copy(order, tests)
		if seed > 0 {
			rand.New(rand.NewSource(seed)).Shuffle(shuffled, func(i, j int) { order[i], order[j] = order[j], order[i] })
		}
		rest := sequence
		for _, test := range order {
			if len(rest) > 0 && test == rest[0] {
				rest = rest[1:]
			}
		}
		if len(rest) == 0 {
			return seed, true
		}
	}
	return 0, false
}
