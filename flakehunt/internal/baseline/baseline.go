// Package baseline compares a hunt's findings with those of an earlier report.
// A baseline excuses only the flake that it recorded: the same test, failing in the same place and words, and not always.
package baseline

import (
	"cmp"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/flakehunt/internal/srcfile"
	"github.com/snag/snag/flakehunt/internal/vary"
)

// Baseline is an earlier report's findings. A nil one has none.
type Baseline struct {
	findings []report.Finding
	byID     map[string]report.Finding
}

// Of makes a baseline from a report.
func Of(earlier *report.Report) *Baseline {
	b := &Baseline{findings: earlier.Findings, byID: map[string]report.Finding{}}
	for _, f := range earlier.Findings {
		b.byID[f.ID] = f
	}
	return b
}

// Excuses reports whether the finding is a flake that the baseline recorded.
func (b *Baseline) Excuses(f report.Finding) bool {
	recorded, found := b.recorded(f)
	return found && change(recorded, f) == ""
}

func (b *Baseline) recorded(f report.Finding) (recorded report.Finding, found bool) {
	if b == nil {
		return recorded, false
	}
	recorded, found = b.byID[f.ID]
	if !found && f.FormerID != "" {
		recorded, found = b.byID[f.FormerID]
	}
	return recorded, found
}

// Mark sets Known and Changed on the findings of r, and lists as gone the recorded ones whose tests
// ran in r without that failure.
func (b *Baseline) Mark(r *report.Report) {
	seen, broken := map[string]bool{}, b.brokenTests(r)
	for i := range r.Findings {
		f := &r.Findings[i]
		f.Known, f.Changed = false, ""
		if recorded, found := b.recorded(*f); found {
			f.Changed = cmp.Or(change(recorded, *f), broken[report.TestID{Package: f.Package, Test: f.Test}])
			f.Known, f.History, seen[recorded.ID] = f.Changed == "", recorded.History, true
		}
	}
	r.Gone = nil
	if b != nil {
		runs := r.JudgedRuns()
		r.Gone = slices.DeleteFunc(slices.Clone(b.findings), func(f report.Finding) bool {
			return seen[f.ID] || runs[report.TestID{Package: f.Package, Test: f.Test}] == 0
		})
	}
	r.Derive()
}

// brokenTests says of each test that now fails in every run, in one way or another, that it did not use to.
func (b *Baseline) brokenTests(r *report.Report) map[report.TestID]string {
	if b == nil {
		return nil
	}
	rates := map[report.TestID]float64{}
	for _, f := range b.findings {
		rates[report.TestID{Package: f.Package, Test: f.Test}] += recordedRate(f)
	}
	broken := map[report.TestID]string{}
	for _, test := range r.Tests {
		id := report.TestID{Package: test.Package, Test: test.Test}
		if test.Verdict == report.Failing && isUnlikelyStreak(rates[id], test.Failed) {
			broken[id] = fmt.Sprintf("its test now fails in every run; in the baseline, it fails in %.0f%%", 100*rates[id])
		}
	}
	return broken
}

func recordedCounts(f report.Finding) report.History {
	return cmp.Or(f.History, report.History{Failed: f.Failed, Runs: f.Runs})
}

func recordedRate(f report.Finding) float64 {
	return float64(recordedCounts(f).Failed) / float64(max(1, recordedCounts(f).Runs))
}

// change says how a finding differs from the recorded one with its id, or "" if it is the same flake.
func change(recorded, f report.Finding) string {
	if f.Failed == f.Runs && isUnlikelyStreak(recordedRate(recorded), f.Failed) {
		before := recordedCounts(recorded)
		return fmt.Sprintf("it now fails in every run; the baseline has %d of %d", before.Failed, before.Runs)
	}
	// A crash of another kind, a hang and a race are described by flakehunt, and their ids already tell them apart.
	if f.Symptom != report.Failure && f.Symptom != report.Panic {
		return ""
	}
	if recorded.Group == "" && len(f.Messages) == 0 && printsMessage(f, recorded.Says) {
		return "" // the first release shortened messages in another way
	}
	for _, message := range messagesOf(f) {
		if !hasSaid(recorded, message) {
			return fmt.Sprintf("it now says %q; the baseline has %q", message, recorded.Says)
		}
	}
	return ""
}

// printsMessage reports whether each of a finding's outputs has the words of a message, which may have been cut short.
func printsMessage(f report.Finding, message string) bool {
	if strings.HasSuffix(message, "…") {
		message = message[:max(0, strings.LastIndexByte(message, ' '))]
	}
	words := report.Wording(message)
	return len(words) > 0 && len(f.Outputs) > 0 && !slices.ContainsFunc(f.Outputs, func(o report.Output) bool {
		text := strings.ToLower(o.Text)
		return slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
	})
}

// isUnlikelyStreak reports that so many failures in a row would come less than once in a hundred hunts, at the recorded rate.
func isUnlikelyStreak(rate float64, failures int) bool {
	const unlikely, fewest = 0.01, 3
	return failures >= fewest && math.Pow(rate, float64(failures)) < unlikely
}

func messagesOf(f report.Finding) []string {
	if len(f.Messages) > 0 {
		return f.Messages
	}
	return []string{f.Says}
}

// hasSaid reports whether a recorded finding has a message in the same words.
func hasSaid(recorded report.Finding, message string) bool {
	words := report.Wording(message)
	var shared []string // by all recorded messages
	for i, earlier := range messagesOf(recorded) {
		earlierWords := report.Wording(earlier)
		if slices.Equal(earlierWords, words) {
			return true
		}
		if i == 0 {
			shared = earlierWords
		}
		shared = slices.DeleteFunc(shared, func(word string) bool { return !slices.Contains(earlierWords, word) })
	}
	// Where the words differ in many of the recorded failures, they are values.
	const manyWordings = 4
	if len(recorded.Messages) >= manyWordings {
		return containsAll(words, shared)
	}
	// A report without groups is from a release that kept only one message, and shortened it in other ways.
	return recorded.Group == "" && slices.ContainsFunc(recorded.Outputs, func(o report.Output) bool {
		return containsAll(report.Wording(o.Text), words)
	})
}

func containsAll(words, wanted []string) bool {
	return !slices.ContainsFunc(wanted, func(word string) bool { return !slices.Contains(words, word) })
}

// WithRecordedDiagnosis gives a finding that the baseline excuses the recorded cause and replay, in place of new experiments.
// Its lines are kept only if the code on the first is still the same.
func (b *Baseline) WithRecordedDiagnosis(f report.Finding, tree *srcfile.Tree) report.Finding {
	recorded, _ := b.recorded(f)
	f.Cause, f.Evidence, f.Detail, f.Next = recorded.Cause, recorded.Evidence, recorded.Detail, recorded.Next
	f.MarginMicros, f.Partners = recorded.MarginMicros, recorded.Partners
	f.Replay = recorded.Replay
	f.Replay.Reproduced, f.Replay.Tried = 0, 0
	if f.Cause == vary.UnknownCause {
		return f
	}
	colon := strings.LastIndexByte(recorded.At, ':')
	line := srcfile.Line{File: filepath.Join(tree.Module, recorded.At[:max(0, colon)])}
	line.Number, _ = strconv.Atoi(recorded.At[colon+1:])
	now := report.Finding{At: recorded.At, Excerpt: tree.Excerpt(line)}
	if now.Line() != "" && now.Line() == recorded.Line() {
		f.At, f.Excerpt, f.Related = now.At, now.Excerpt, recorded.Related
	}
	return f
}
