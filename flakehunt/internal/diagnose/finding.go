package diagnose

import (
	"fmt"
	"slices"
	"strings"

	"github.com/snag/snag/flakehunt/internal/failure"
	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/flakehunt/internal/srcfile"
	"github.com/snag/snag/flakehunt/internal/vary"
)

// Fill gives a finding the diagnosis's cause, lines and sentences. The replay's command is the runner's to add.
func (d Diagnosis) Fill(f *report.Finding, tree *srcfile.Tree) {
	at, before, after := d.lines(tree)
	f.At, f.FailsAt, f.Excerpt = tree.At(at), tree.At(d.failsAt), tree.Excerpt(at)
	f.Cause, f.Evidence, f.MarginMicros, f.Partners = d.Cause, d.Evidence, d.Evidence.MarginMicros, d.Evidence.Partners
	f.Story = d.Story
	s := d.describe(f.At)
	f.Detail, f.Related = s.detail, slices.Concat(before, s.related, after)
	f.Replay = report.Replay{Reproduced: d.Reproduced, Tried: d.Tried, Control: s.control}
}

// lines chooses the line that a finding points to, and lists the others that come before and after its cause's own.
// A hang points to where it is stuck, and anything else to its cause's site.
func (d Diagnosis) lines(tree *srcfile.Tree) (at srcfile.Line, before, after []report.Place) {
	sample := d.suspect.Samples[0].Failure
	add := func(list []report.Place, line srcfile.Line, role string) []report.Place {
		if line.File == "" || tree.At(line) == tree.At(at) {
			return list
		}
		return append(list, report.Place{At: tree.At(line), Role: role})
	}
	at = d.Site
	if at.File == "" || (sample.Key == failure.HangKey || sample.Symptom == report.Leak) && d.failsAt.File != "" && !d.pointsToWindow() {
		at = d.failsAt
	}
	before = add(before, d.Site, "decides whether it gets stuck")
	for _, place := range d.Related {
		before = add(before, place.Line, place.Role)
	}
	after = add(after, d.failsAt, "fails here")
	if sample.Symptom == report.Race {
		return at, before, add(after, sample.Also, "the other access")
	}
	if sample.Symptom == report.Leak {
		return at, before, add(after, sample.Also, "started the goroutine")
	}
	return at, before, add(after, sample.Also, "started the goroutine that panics")
}

func (d Diagnosis) describe(at string) sentences {
	rates := d.Evidence.Rates
	if rates.Runs > 0 {
		return sentences{detail: fmt.Sprintf("fails in %d of %d runs with %s, and in %d of %d without",
			rates.Failed, rates.Runs, rates.With, rates.ControlFailed, rates.ControlRuns)}
	}
	for _, explainer := range explainers() {
		if explainer.Source == d.Cause.Source() {
			return explainer.describe(d, at)
		}
	}
	return sentences{detail: d.describeUnknown()}
}

// describeUnknown says what is known of a failure without a cause.
func (d Diagnosis) describeUnknown() string {
	ev := d.Evidence
	var parts []string
	switch {
	case ev.Experiments == 0:
		return "not diagnosed, so nothing is ruled out"
	case ev.Pattern == report.AlwaysFails && d.suspect.Samples[0].Failure.Symptom == report.Leak:
		return "it leaks in every order that was tried; only interleaved runs look for leaks"
	case ev.PassedOnRerun:
		parts = append(parts, "passed when the runner tried it again")
	case ev.Pattern == report.AlwaysFails:
		parts = append(parts, "no condition made it pass")
	case ev.Pattern == report.FailsByChance:
		parts = append(parts, "it both passes and fails under the same conditions")
	case ev.Pattern == report.DidNotRecur:
		parts = append(parts, "it did not come back in "+report.Plural(ev.Experiments, "experiment"))
	}
	if len(ev.RuledOut) == 0 {
		return strings.Join(append(parts, "no source is ruled out"), "; ")
	}
	return strings.Join(append(parts, "ruled out as the only cause: "+strings.Join(ev.RuledOut, ", ")), "; ")
}

// controlWith spells the value that the control gives a source.
func (d Diagnosis) controlWith(source *vary.Source) string {
	return "with " + d.Control.spellable().Only(source).String()
}

// lineInWords names a line to a reader who is looking at the line at.
func lineInWords(line, at string) string {
	if line == at {
		return "this line"
	}
	return line
}

func and(names []string) string {
	if len(names) < 2 {
		return strings.Join(names, "")
	}
	return strings.Join(names[:len(names)-1], ", ") + " and " + names[len(names)-1]
}
