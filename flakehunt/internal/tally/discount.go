package tally

import (
	"slices"

	"github.com/snag/snag/flakehunt/internal/vary"
)

// Discount stops counting the suspect's failures that the hunt itself caused, which induced picks.
// It returns how many those were.
func (s *Suspect) Discount(induced func(Occurrence) bool) int {
	if s.Count() == 0 {
		return 0
	}
	before, example := s.Count(), s.Samples[0]
	s.occurrences = slices.DeleteFunc(s.occurrences, func(o Occurrence) bool {
		discount := induced(o)
		if discount {
			s.discounted = append(s.discounted, o)
		}
		return discount
	})
	s.Samples = slices.DeleteFunc(s.Samples, func(sample Sample) bool { return induced(sample.Occurrence) })
	// Only a few failures are kept whole, so one that is left may have to be rebuilt from its run.
	if len(s.Samples) == 0 && s.Count() > 0 {
		example.Occurrence, example.Neighbours = s.occurrences[0], nil
		example.Conditions, example.Failure.Says = example.Run.Conditions.Without(vary.Schedule), example.says
		s.Samples = []Sample{example}
	}
	return before - s.Count()
}

// EarlierInduced returns a function that names the tests whose discounted failures came before a
// failure in the same process.
func (t *Tally) EarlierInduced() func(Occurrence) []string {
	type process struct{ position, number int }
	type induced struct {
		rank int
		test string
	}
	byProcess := map[process][]induced{}
	for _, s := range t.Suspects {
		for _, o := range s.discounted {
			byProcess[process{o.position, o.process}] = append(byProcess[process{o.position, o.process}], induced{o.rank, s.Test})
		}
	}
	return func(o Occurrence) (tests []string) {
		for _, earlier := range byProcess[process{o.position, o.process}] {
			if earlier.rank < o.rank {
				tests = append(tests, earlier.test)
			}
		}
		return tests
	}
}
