package tally

import (
	"maps"
	"slices"
	"strings"

	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/flakehunt/internal/runner"
)

// Reassign puts failures with the test that they belong to, which only all the runs together can show.
func (t *Tally) Reassign() {
	t.foldChangingNames()
	t.reassignGuesses()
}

// stableName is the test itself or, if it is a subtest named after a value such as the
// time, its nearest ancestor that is not. Such a name is missing from most runs.
func (t *Tally) stableName(test string) string {
	const fewestRuns = 4
	for i, c := range test {
		if c != '/' || len(t.outcomes[test[:i]]) < fewestRuns {
			continue
		}
		level, _, _ := strings.Cut(test[i+1:], "/")
		runs := len(t.outcomes[test[:i+1]+level]) + t.leftOut[test[:i+1]+level]
		if runs == 0 { // the slash is part of a name
			runs = len(t.outcomes[test])
		}
		if 2*runs < len(t.outcomes[test[:i]]) {
			return test[:i]
		}
	}
	return test
}

// foldChangingNames counts subtests without a stable name as part of their ancestor.
func (t *Tally) foldChangingNames() {
	ancestors := map[string]string{}
	for test := range t.outcomes {
		ancestor := t.stableName(test)
		if ancestor != test {
			ancestors[test] = ancestor
		}
	}
	for test := range ancestors {
		delete(t.outcomes, test)
	}
	t.foldedInto = slices.Compact(slices.Sorted(maps.Values(ancestors)))
	if len(ancestors) == 0 {
		return
	}
	all := t.Suspects
	t.Suspects, t.byTest = nil, map[string][]*Suspect{}
	for _, s := range all {
		if ancestor, changing := ancestors[s.Test]; changing {
			s.Test, s.Folded = ancestor, true
			for _, o := range s.occurrences {
				t.set(ancestor, o.position, runner.Failed)
			}
		}
		i := slices.IndexFunc(t.byTest[s.Test], func(kept *Suspect) bool { return kept.Key == s.Key })
		if i >= 0 {
			t.byTest[s.Test][i].Folded = true
			t.byTest[s.Test][i].absorb(s)
		} else {
			t.Suspects, t.byTest[s.Test] = append(t.Suspects, s), append(t.byTest[s.Test], s)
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
		owner := t.Suspects[i]
		if owner == guess || owner.Guessed() && guess.Samples[0].Failure.Symptom == report.Exit {
			continue
		}
		for _, o := range guess.occurrences {
			t.set(guess.Test, o.position, runner.Interrupted)
			t.set(owner.Test, o.position, runner.Failed)
		}
		owner.addOccurrences(guess.occurrences)
		isGuess := func(s *Suspect) bool { return s == guess }
		t.Suspects, t.byTest[guess.Test] = slices.DeleteFunc(t.Suspects, isGuess), slices.DeleteFunc(t.byTest[guess.Test], isGuess)
	}
}
