package diagnose

import (
	"fmt"
	"time"

	"github.com/snag/snag/flakehunt/internal/interleave"
	"github.com/snag/snag/flakehunt/internal/overlay"
	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/flakehunt/internal/tally"
	"github.com/snag/snag/flakehunt/internal/vary"
)

// This file tells the failures that the interleave source makes from those that it finds.

func inInterleavedRuns(r *tally.Run) bool { return r.Conditions.Uses(vary.Interleave) }

func inVirtualTime(r *tally.Run) bool { return r.Conditions.InVirtualTime() }

func (t Trial) inRealTime() Trial {
	t.Interleaving.RealTime = true
	return t
}

// causedByScheduler judges a failure that only interleaved runs had. run is one that failed under the diagnosis's replay.
func (e *experiments) causedByScheduler(d Diagnosis, run *overlay.Interleaving) (Diagnosis, bool) {
	t := d.Replay
	if !e.allSamples(isInterleaved) || e.raceWasCaught() || e.sample.Symptom == report.Leak {
		return Diagnosis{}, false
	}
	forced := !t.Interleaving.Forced || len(t.Interleaving.Switches) > 0
	const tries = 3
	// Virtual time differs from the real one only where time, or something that takes it, plays a part.
	timed := t.InVirtualTime() && (interleave.UsesTime(run) || run.Unseeded != 0)
	knownArtefact := run.Unseeded.Has(overlay.ReadFileTime | overlay.ComputedForLong)
	if timed && (!forced || knownArtefact) && !e.failsWithin(t.inRealTime(), tries) && !e.cutShort {
		why := "where computing takes no time"
		if run.Unseeded.Has(overlay.ReadFileTime) {
			why = "which file times do not follow"
		}
		return inducedBy(t, t.inRealTime(), "fails only in virtual time, "+why+"; -time=real tries its interleavings too", inVirtualTime), true
	}
	if d.Evidence.Pattern == report.AlwaysFails && !e.cutShort && e.alwaysPasses(t.without(vary.Interleave)) {
		return inducedBy(t, t.without(vary.Interleave), "fails in every order when its goroutines take turns on one processor, and passes otherwise", inInterleavedRuns), true
	}
	pause := e.realPause(t)
	if pause > 0 {
		return inducedBy(t, t.interleaved(t.Interleaving.Following()), fmt.Sprintf("fails if a goroutine is paused at %s while others compute for %v, which is more than -delay",
			e.Tree.At(d.Site), pause.Round(time.Millisecond)), inInterleavedRuns), true
	}
	return Diagnosis{}, false
}

// realPause is how long the trial's forced switches hold a goroutine in real time, if that is well above -delay.
// Load can only lengthen a pause, so it must be so in every run, and the process must have been that busy.
func (e *experiments) realPause(t Trial) (shortest time.Duration) {
	const runs = 3
	tolerated := 3 * max(e.Plan.Delay, vary.DefaultDelay)
	failed, _ := e.trialOf(t, recurs)(t.Interleaving)
	if !failed || len(t.Interleaving.Switches) == 0 || e.last.Busy <= tolerated || t.Race {
		return 0
	}
	for i := range runs {
		_, run := e.trialOf(t, recurs)(t.inRealTime().Interleaving)
		pause := interleave.LongestPause(run)
		if pause <= tolerated {
			return 0
		}
		if i == 0 || pause < shortest {
			shortest = pause
		}
	}
	return shortest
}

// explainUnrepeatable judges a failure that only interleaved runs had, and that their seeds do not bring back.
// Something outside the seed took part. It counts only if it also comes in real time.
func (e *experiments) explainUnrepeatable() (Diagnosis, bool) {
	if d, found := e.explainFreshInterleaving(); found {
		return d, true
	}
	if e.raceWasCaught() {
		return Diagnosis{}, false
	}
	const rounds = 5
	trials, tried, goOn := e.interleavedSamples(), 0, e.within(2)
	for ; tried < rounds*len(trials) && goOn() && !e.outOfTime(); tried++ {
		t := trials[tried%len(trials)].inRealTime()
		if e.run(t.exclusiveJob()) != recurs {
			continue
		}
		if e.alwaysFails(t.without(vary.Interleave)) {
			return Diagnosis{}, false
		}
		d := e.unknown(t)
		d.Evidence.Pattern = report.FailsByChance
		return d, true
	}
	if tried < len(trials) || e.Suspect.Samples[0].Conditions.Step.Each {
		return Diagnosis{}, false
	}
	return inducedInAllRuns(fmt.Sprintf("failed only in interleaved runs, and not again in %s under the same seeds in real time; those runs do not count",
		report.Plural(tried, "run"))), true
}
