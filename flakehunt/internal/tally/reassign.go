package tally

import (
	"slices"
	"strings"

	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/flakehunt/internal/runner/gotest"
)

// Reassign puts failures with the test that they belong to, which only all the runs together can show.
func (t *Tally) Reassign() {
	t.foldFleeting()
	t.reassignGuesses()
}

// lasting is the test itself or, if it is a subtest named after a value such as the
// time, its nearest ancestor that is not. Such a name is missing from most runs.
func (t *Tally) lasting(test string) string {
	const fewestRuns = 4
	for i, c := range test {
		if c != '/' || len(t.outcomes[test[:i]]) < fewestRuns {
			continue
		}
		level, _, _ := strings.Cut(test[i+1:], "/")
		runs := len(t.outcomes[test[:i+1]+level])
		if runs == 0 { // the slash is part of a name
			runs = len(t.outcomes[test])
		}
		if 2*runs < len(t.outcomes[test[:i]]) {
			return test[:i]
		}
	}
	return test
}

// foldFleeting counts subtests without a lasting name as part of their ancestor.
func (t *Tally) foldFleeting() {
	ancestors := map[string]string{}
	for test := range t.outcomes {
		if ancestor := t.lasting(test); ancestor != test {
			ancestors[test] = ancestor
		}
	}
	for test := range ancestors {
		delete(t.outcomes, test)
	}
	all := t.Suspects
	t.Suspects = nil
	for _, s := range all {
		if ancestor, fleeting := ancestors[s.Test]; fleeting {
			s.Test, s.Folded = ancestor, true
			for _, position := range s.positions {
				t.set(ancestor, position, gotest.Failed)
			}
		}
		if i := slices.IndexFunc(t.Suspects, func(kept *Suspect) bool { return kept.Test == s.Test && kept.Key == s.Key }); i >= 0 {
			t.Suspects[i].Folded = true
			t.Suspects[i].absorb(s)
		} else {
			t.Suspects = append(t.Suspects, s)
		}
	}
}

// reassignGuesses moves the crashes that were only guessed to be a running test's to the test
// that other runs proved them on. Failing that, equal guesses count as one failure.
func (t *Tally) reassignGuesses() {
	for _, guess := range slices.Clone(t.Suspects) {
		if !guess.Guessed() || guess.Count() == 0 {
			continue
		}
		i := slices.IndexFunc(t.Suspects, func(s *Suspect) bool { return s.Key == guess.Key && s.Count() > 0 && !s.Guessed() })
		if i < 0 {
			i = slices.IndexFunc(t.Suspects, func(s *Suspect) bool { return s.Key == guess.Key && s.Count() > 0 })
		}
		// An exit has no stack, so two guesses need not be the same failure.
		if owner := t.Suspects[i]; owner != guess && (!owner.Guessed() || guess.Samples[0].Failure.Symptom != report.Exit) {
			for _, position := range guess.positions {
				t.set(guess.Test, position, gotest.Interrupted)
				t.set(owner.Test, position, gotest.Failed)
			}
			owner.positions = append(owner.positions, guess.positions...)
			t.Suspects = slices.DeleteFunc(t.Suspects, func(s *Suspect) bool { return s == guess })
		}
	}
}
