package diagnose

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/combin"

	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/flakehunt/internal/runner/gotest"
	"github.com/snag/snag/flakehunt/internal/vary"
)

// recheck repeats the samples with no other process of ours running, for long
// enough that the hunt's rate should show, and measures the first that fails again.
// Each delay stays with its own subtest: together they could be several times -delay.
func (l *lab) recheck() Diagnosis {
	const fewest, most, enough = 10, 300, 10
	runs := min(max(fewest, 5*l.Runs/l.Suspect.Count()), most)
	trials, stop := l.rechecked(), l.spent+l.allowance()/2
	going := func(tried int) bool { return (tried < runs && l.spent < stop || tried < 3) && !l.pastDeadline() }
	d := l.unknown(trials[0])
	for ; going(d.Tried) && d.Reproduced == 0; d.Tried++ {
		if t := trials[d.Tried%len(trials)]; l.do(l.alone(t)) == recurs {
			d.Replay, d.Reproduced, d.Tried = t, 1, d.Tried/len(trials)
		}
	}
	for stop = l.spent + l.allowance()/4; d.Reproduced > 0 && d.Reproduced < enough && going(d.Tried); d.Tried++ {
		if l.do(l.alone(d.Replay)) == recurs {
			d.Reproduced++
		}
	}
	return d
}

func (l *lab) alone(t Trial) gotest.Job {
	job := l.job(t)
	job.Exclusive = true
	return job
}

// rechecked lists every sample by itself, and the calmest in its company too.
func (l *lab) rechecked() []Trial {
	if l.constant != nil && len(l.Passing) == 0 {
		return []Trial{*l.constant}
	}
	selections := l.selections()
	var trials []Trial
	for _, sample := range l.Suspect.Samples {
		trials = append(trials, l.asSampled(sample, selections[len(selections)-1]))
	}
	if company := l.company(l.Suspect.Samples[0]); len(company) > 1 {
		trials = slices.Insert(trials, 1, l.calmest(company))
	}
	return trials
}

// likelier names a condition that makes a failure much more frequent, though never certain.
func (l *lab) likelier(d Diagnosis) (Diagnosis, bool) {
	const fewestFailures, significant = 5, 0.005
	for _, candidate := range []struct {
		source vary.Source
		cause  report.Cause
	}{{vary.Race, ""}, {vary.CPU, report.CPUCount}, {vary.Schedule, report.Schedule}, {vary.Zone, report.Timezone}} {
		if d.Reproduced < fewestFailures || !d.Replay.Uses(candidate.source) {
			continue
		}
		control, tried, failed := l.alone(d.Replay.without(candidate.source)), 0, 0
		for ; tried < d.Tried+10 && failed < d.Reproduced/2 && !l.outOfTime(); tried++ {
			if l.do(control) == recurs {
				failed++
			}
		}
		if fisher(d.Reproduced, d.Tried, failed, tried) < significant {
			if candidate.source == vary.Race {
				return inducedByRaceBuild, true
			}
			d.Cause = candidate.cause
			d.Detail = fmt.Sprintf("fails in %d of %d runs with %s, and in %d of %d without", d.Reproduced, d.Tried, only(d.Replay, candidate.source), failed, tried)
			if candidate.source == vary.Schedule {
				d.At = lineOf(d.Replay.Delays[0].Site)
			}
			return d, true
		}
	}
	return d, false
}

var inducedByRaceBuild = Diagnosis{
	InducedIn: func(c vary.Conditions) bool { return c.Race },
	Induced:   "fails only in the slower build with the race detector, which reports no race; those runs do not count",
}

// fisher is the chance that the first of two series would get at least its share of the failures if their rates were equal.
func fisher(failed, runs, controlFailed, controlRuns int) (p float64) {
	choose := func(n, k int) float64 { return combin.LogGeneralizedBinomial(float64(n), float64(k)) }
	all := failed + controlFailed
	for k := failed; k <= min(all, runs); k++ {
		p += math.Exp(choose(runs, k) + choose(controlRuns, all-k) - choose(runs+controlRuns, all))
	}
	return p
}
