package diagnose

import (
	"maps"
	"slices"

	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/flakehunt/internal/vary"
)

// explainUnreliable handles a failure that no conditions bring back at will. It stays
// a finding unless something shows that the hunt itself caused it.
func (e *experiments) explainUnreliable() Diagnosis {
	e.phaseEnd = recheckUntil
	if d, induced := e.causedByOwnClocks(); induced {
		return d
	}
	d := e.recheck()
	if d.Tried == 0 {
		return e.withBestRecordedReplay(d)
	}
	if e.raceWasCaught() {
		return d
	}
	if byRate, shown := e.explainByRate(d); shown {
		return e.measuredIfRespelled(byRate)
	}
	var wideMargin *Diagnosis
	if late, found := e.findMarginAboveDelay(); found {
		wideMargin = &late
	}
	delayed := e.failedOnlyWhenDelayed()
	if d.Reproduced > 0 && wideMargin != nil && (!delayed || wideMargin.margin() <= 2*e.Plan.Delay) {
		return e.measure(*wideMargin)
	}
	if d.Reproduced == 0 || wideMargin != nil {
		if induced, found := e.causedByHunt(d, wideMargin); found {
			return induced
		}
	}
	return e.measuredIfRespelled(e.withoutIdleConditions(d))
}

// withBestRecordedReplay offers the trial that failed most often, when no time is left to measure one.
func (e *experiments) withBestRecordedReplay(d Diagnosis) Diagnosis {
	for _, key := range slices.Sorted(maps.Keys(e.records)) {
		r := e.records[key]
		asOffered := r.job.Split.Kind == "" && !r.job.Trace && !r.job.Instrumented
		if asOffered && r.answers[recurs] > d.Reproduced {
			d.Replay, d.Reproduced, d.Tried = Trial{Conditions: r.job.Conditions, Tests: r.job.Tests}, r.answers[recurs], r.runs()
		}
	}
	return d
}

// measuredIfRespelled measures a replay again if -with gives its delays to more subtests than had them.
func (e *experiments) measuredIfRespelled(d Diagnosis) Diagnosis {
	delays := d.Replay.Delays
	if slices.ContainsFunc(delays, func(delay vary.Delay) bool { return delay.Test != delays[0].Test }) {
		return e.measure(d)
	}
	return d
}

// recheck repeats the samples with no other process of ours running, for long
// enough that the hunt's rate should show, and measures the first that fails again.
// Each delay stays with its own subtest: together they could be several times -delay.
func (e *experiments) recheck() Diagnosis {
	const fewest, most, enough = 10, 300, 10
	runs := min(max(fewest, 1+5*e.Runs/e.Suspect.Count()), most)
	trials := e.samplesToRecheck()
	d, hasEffort := e.unknown(trials[0]), e.within(2)
	goOn := func() bool { return (d.Tried < runs && hasEffort() || d.Tried < 3) && !e.outOfTime() }
	for ; d.Reproduced == 0 && goOn(); d.Tried++ {
		t := trials[d.Tried%len(trials)]
		if e.run(t.exclusiveJob()) == recurs {
			d.Replay, d.Reproduced, d.Tried = t, 1, d.Tried/len(trials)
		}
	}
	for hasEffort = e.within(4); d.Reproduced > 0 && d.Reproduced < enough && goOn(); d.Tried++ {
		if e.run(d.Replay.exclusiveJob()) == recurs {
			d.Reproduced++
		}
	}
	return d
}

// unknownPattern says how a failure without a cause behaved in all the experiments together.
func (e *experiments) unknownPattern() report.Pattern {
	pattern := report.DidNotRecur
	for _, r := range e.records {
		switch {
		case r.answers[recurs] > 0 && r.answers[passes] > 0:
			return report.FailsByChance
		case r.answers[recurs] > 0:
			pattern = ""
		}
	}
	return pattern
}

// samplesToRecheck lists every sample by itself, the least varied in its company, and one with the other tests' delays.
func (e *experiments) samplesToRecheck() []Trial {
	var trials []Trial
	for _, sample := range e.Suspect.Samples {
		trials = append(trials, e.asSampled(sample, e.widest()))
	}
	company := e.company(e.Suspect.Samples[0])
	if len(company) > 1 {
		trials = slices.Insert(trials, 1, e.leastVaried(company))
	}
	if t, found := first(e.amongLateNeighbours(1), func(Trial) bool { return true }); found {
		trials = append(trials, t)
	}
	return trials
}

// withoutIdleConditions gives a failure of unknown cause a plain replay, if that fails about as often.
func (e *experiments) withoutIdleConditions(d Diagnosis) Diagnosis {
	if d.Replay.Plain() {
		return d
	}
	plain := d
	plain.Replay, plain.Reproduced, plain.Tried = Trial{Tests: d.Replay.Tests}, 0, 0
	failedInPlainRun := !e.allSamples(isVaried)
	if d.Reproduced == 0 && !failedInPlainRun {
		return d
	}
	for hasEffort := e.within(4); plain.Tried < d.Tried && hasEffort() && !e.outOfTime(); plain.Tried++ {
		if e.try(plain.Replay) == recurs {
			plain.Reproduced++
		}
	}
	if plain.Tried > 0 && 3*plain.Reproduced*d.Tried >= d.Reproduced*plain.Tried {
		return plain
	}
	return d
}
