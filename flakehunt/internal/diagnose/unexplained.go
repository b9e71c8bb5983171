package diagnose

import (
	"fmt"
	"slices"
	"sync"

	"github.com/snag/snag/flakehunt/internal/failure"
	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/flakehunt/internal/runner/gotest"
	"github.com/snag/snag/flakehunt/internal/tally"
	"github.com/snag/snag/flakehunt/internal/vary"
)

func (l *lab) unknown(t Trial) Diagnosis {
	d := Diagnosis{Cause: report.UnknownCause, Replay: offered(t)}
	if l.races() {
		d.Cause = report.DataRace
	}
	return d
}

func (l *lab) allSamples(are func(tally.Sample) bool) bool {
	return !slices.ContainsFunc(l.Suspect.Samples, func(s tally.Sample) bool { return !are(s) })
}

// unexplained handles a failure that no conditions bring back at will. It stays
// a finding unless something shows that the hunt itself caused it.
func (l *lab) unexplained() Diagnosis {
	d := l.realOrInduced()
	if delays := d.Replay.Delays; slices.ContainsFunc(delays, func(delay vary.Delay) bool { return delay.Test != delays[0].Test }) {
		return l.measure(d) // the replay gives all of them to every subtest, so its rate may differ
	}
	d.Replay = offered(d.Replay)
	return d
}

func (l *lab) realOrInduced() Diagnosis {
	l.spent, l.searching, l.runs = l.cost(), 0, 1 // whether it is real matters more than why, so this gets an allowance of its own
	if l.needsOwnClocks() {
		return inducedByStep
	}
	d := l.recheck()
	if d.Cause == report.DataRace {
		return d
	}
	if likelier, shown := l.likelier(d); shown {
		return likelier
	}
	slow, timed := l.beyondDelay()
	switch undelayed := !l.allSamples(func(s tally.Sample) bool { return len(s.Conditions.Delays) > 0 }); {
	case d.Reproduced > 0 && timed && (undelayed || slow.Margin <= 2*l.Delay):
		return l.measure(slow)
	case d.Reproduced > 0 && (!timed || undelayed), d.Tried == 0:
		return d
	}
	if induced, ours := l.ourDoing(d, slow, timed); ours {
		return induced
	}
	return d
}

// needsOwnClocks reports a failure that comes back when each test has a clock of its own, and not on one clock.
func (l *lab) needsOwnClocks() bool {
	return slices.ContainsFunc(l.Suspect.Samples, func(sample tally.Sample) bool {
		one := l.asSampled(sample, l.company(sample))
		each := one
		each.Step = sample.Conditions.Step
		return each.Step.Each && l.count(l.job(each), 4, recurs) >= 2 && l.count(l.job(one), 2*l.repeats(), passes) == 2*l.repeats()
	})
}

// beyondDelay looks for a lateness greater than -delay that gives the failure.
func (l *lab) beyondDelay() (Diagnosis, bool) {
	selections := l.selections()
	base := l.calmest(selections[len(selections)-1]).reseeded(l.freshSeeds()).without(vary.Race)
	for _, delay := range vary.NewCatalog(l.trace(base.without(vary.Schedule)).Visits).Firsts(25 * l.Delay) {
		if base.Delays = []vary.Delay{delay}; l.may(vary.Schedule) && l.fails(base) {
			d, shown := l.lateBy(base)
			d.Replay = l.fewestSeeds(d)
			return d, shown
		}
	}
	return Diagnosis{}, false
}

// ourDoing looks for the hunt's own hand in a failure that did not come back when run alone.
func (l *lab) ourDoing(recheck, slow Diagnosis, timed bool) (Diagnosis, bool) {
	crowded := l.allSamples(func(s tally.Sample) bool { return s.Crowded })
	delayed := l.allSamples(func(s tally.Sample) bool { return len(s.Conditions.Delays) > 0 })
	// At the hunt's rate, that many passes in a row would come about less than once in a hundred times.
	surelyGone := recheck.Tried*l.Suspect.Count() >= 5*l.Runs && l.Suspect.Count() >= 5
	switch {
	case timed && (crowded || delayed):
		return Diagnosis{Induced: fmt.Sprintf("failed only under the hunt's own load, and not in %s alone; at %s it %s, which is more than -delay",
			report.Plural(recheck.Tried, "run"), l.Suite.Tree.At(slow.At), slow.Detail)}, true
	case crowded && (l.sample.Collided || l.collides(recheck.Replay)):
		return Diagnosis{Induced: "fails only beside another copy of itself, as with a fixed port or file; those runs do not count, and -p 1 avoids them"}, true
	case crowded && surelyGone:
		return Diagnosis{Induced: fmt.Sprintf("failed only beside flakehunt's other runs, and not in %s alone; those runs do not count, and -p 1 avoids them",
			report.Plural(recheck.Tried, "run"))}, true
	case delayed && l.sample.Key == failure.HangKey && l.sample.At.File == "":
		return Diagnosis{Induced: "hung outside its own code in a delayed run, and never again; that run does not count"}, true
	}
	return Diagnosis{}, false
}

// collides reports whether copies of a trial that run at once fail each other.
func (l *lab) collides(t Trial) bool {
	const rounds = 20
	results := make([]*gotest.Result, min(4, l.Suite.Parallelism()))
	hits := 0
	for round := 0; round < rounds && len(results) > 1 && hits < 3 && !l.outOfTime(); round++ {
		var copies sync.WaitGroup
		for i := range results {
			copies.Go(func() { results[i], _ = l.Suite.Run(l.ctx, l.job(t)) })
		}
		copies.Wait()
		for _, result := range results {
			if result != nil {
				if l.spent += result.Wall / 2; l.judge(result) == recurs {
					hits++
				}
			}
		}
	}
	return hits >= 3
}
