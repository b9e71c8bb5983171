package diagnose

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/snag/snag/flakehunt/internal/failure"
	"github.com/snag/snag/flakehunt/internal/interleave"
	"github.com/snag/snag/flakehunt/internal/overlay"
	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/flakehunt/internal/srcfile"
	"github.com/snag/snag/flakehunt/internal/vary"
)

// withStory measures an interleaved replay, and tells what happens in it.
func (e *experiments) withStory(d Diagnosis) Diagnosis {
	if d.Induced != nil {
		return d
	}
	phaseEnd := e.phaseEnd
	e.phaseEnd = recheckUntil
	defer func() { e.phaseEnd = phaseEnd }()
	d = e.withoutIdleSeeds(d)
	run, diverged := e.compareRuns(d.Replay)
	// Steps can depend on the time of day, so the clock is set to that of a run which failed.
	if diverged != "" && run != nil && d.Replay.Clock.IsZero() && e.mayVary(vary.Clock) {
		pinned := d.Replay.at(run.Began.Truncate(time.Millisecond))
		again, stillDiverged := e.compareRuns(pinned)
		if again != nil && stillDiverged == "" {
			d.Replay, run, diverged = pinned, again, ""
		}
	}
	if run != nil && len(run.Steps) > 0 {
		story := interleave.Tell(run, storySource{e.Tree}, e.sample.Symptom == report.Deadlock || e.sample.Symptom == report.Leak)
		story.Exact, story.Diverged = diverged == "", diverged
		d.Story = &story
	}
	return e.measure(d)
}

// compareRuns returns a failing run of the trial, and how the others differ from it.
func (e *experiments) compareRuns(t Trial) (failing *overlay.Interleaving, diverged string) {
	var runs []*overlay.Interleaving
	for range e.repeats() {
		failed, run := e.trialOf(t, recurs)(t.Interleaving)
		runs = append(runs, run)
		if failed && failing == nil {
			failing = run
		}
	}
	for _, run := range runs {
		if failing != nil && diverged == "" {
			diverged = interleave.Divergence(failing, run)
		}
	}
	return failing, diverged
}

// pointsToWindow reports a hang that is best shown by the line that lets it happen: whoever is stuck
// only waits for something that never comes. A goroutine that is stuck in a lock is part of the fault.
func (d Diagnosis) pointsToWindow() bool {
	if d.Cause != vary.Interleave.Cause || d.Story == nil || d.suspect.Samples[0].Failure.Key != failure.HangKey {
		return false
	}
	return !slices.ContainsFunc(d.Story.Waits, func(wait report.Wait) bool { return len(wait.Holders) > 0 })
}

type storySource struct{ tree *srcfile.Tree }

func (s storySource) Place(line overlay.Line) string { return s.tree.At(srcfile.Line(line)) }

func (s storySource) Code(line overlay.Line) string {
	return strings.TrimSpace(s.tree.Text(srcfile.Line(line)))
}

func describeInterleaving(d Diagnosis, at string) sentences {
	ev := d.Evidence
	where := "inside the standard library"
	if ev.Site != "" {
		where = "at " + lineInWords(ev.Site, at)
	}
	if ev.Pattern == report.FailsUnlessPaused {
		return sentences{detail: "fails unless another goroutine gets to run " + where, control: d.controlWith(vary.Interleave)}
	}
	s := sentences{detail: "fails when another goroutine gets to run " + where}
	switches := d.Replay.Interleaving.Switches
	switch {
	case !d.Replay.Interleaving.Forced:
		s.detail = "fails in some orders of its goroutines"
	case len(switches) > 1:
		s.detail = fmt.Sprintf("fails with %d forced switches, the main one %s", len(switches), where)
	}
	if len(ev.Partners) > 0 {
		s.detail = "with " + and(ev.Partners) + " in its process, " + s.detail
	} else if ev.Repeated {
		s.detail = "when run twice in one process, " + s.detail
	}
	if d.Control != nil {
		s.control = "with no forced switch"
	}
	return s
}
