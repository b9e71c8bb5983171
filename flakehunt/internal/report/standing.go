package report

import (
	"fmt"
	"slices"
	"strings"
)

// Quarantine is an entry of the configuration file, with what the hunt showed about its test.
type Quarantine struct {
	Package string `json:"package"`
	Test    string `json:"test"`
	Owner   string `json:"owner,omitempty"`
	Reason  string `json:"reason,omitempty"`
	// Until is its last day, and Expired says that the hunt came after that.
	Until   string `json:"until"`
	Expired bool   `json:"expired,omitempty"`
	// Passes counts the runs of a test that did not fail in this hunt. It is derived.
	Passes int `json:"passes,omitempty"`
}

// Within reports whether a test is the named one or one of its subtests.
func Within(test, name string) bool { return test == name || strings.HasPrefix(test, name+"/") }

// Covers reports whether the entry is about the test.
func (q Quarantine) Covers(pkg, test string) bool { return pkg == q.Package && Within(test, q.Test) }

// StoppedFlaking reports that the test had enough runs to say so, and no failure.
func (q Quarantine) StoppedFlaking() bool { return q.Passes >= FewestTellingRuns }

// Recovery says that the test has stopped flaking.
func (q Quarantine) Recovery() string {
	return fmt.Sprintf("has stopped flaking: it passed all %s, so its quarantine %v may be removed", Plural(q.Passes, "run"), q)
}

func (q Quarantine) String() string {
	text := "until " + q.Until
	if q.Owner != "" {
		text += " for " + q.Owner
	}
	if q.Reason != "" {
		text += " (" + q.Reason + ")"
	}
	return text
}

// NeverPassed reports a test that failed in every run, by itself or through a subtest.
func (t Test) NeverPassed() bool { return t.Passed == 0 && t.Failed+t.SubtestFailed > 0 }

// applyQuarantine excuses the findings of quarantined tests.
func (r *Report) applyQuarantine() {
	alwaysFails := map[TestID]bool{}
	for _, test := range r.Tests {
		alwaysFails[TestID{test.Package, test.Test}] = test.NeverPassed()
	}
	for i := range r.Findings {
		f := &r.Findings[i]
		f.Quarantined, f.QuarantineNote = false, ""
		for _, q := range r.Quarantine {
			switch {
			case f.Quarantined || !q.Covers(f.Package, f.Test):
			case q.Expired:
				f.QuarantineNote = fmt.Sprintf("its quarantine %v has ended", q)
			case alwaysFails[TestID{f.Package, f.Test}] || alwaysFails[TestID{q.Package, q.Test}]:
				f.QuarantineNote = fmt.Sprintf("its quarantine %v does not cover failing in every run", q)
			default:
				f.Quarantined, f.QuarantineNote = true, fmt.Sprintf("quarantined %v", q)
			}
		}
	}
	r.Quarantine = slices.Clone(r.Quarantine)
	for i := range r.Quarantine {
		q := &r.Quarantine[i]
		q.Passes = 0
		test := slices.IndexFunc(r.Tests, func(t Test) bool { return t.Package == q.Package && t.Test == q.Test })
		if test >= 0 && !slices.ContainsFunc(r.Findings, func(f Finding) bool { return q.Covers(f.Package, f.Test) }) {
			q.Passes = r.Tests[test].Passed
		}
	}
}

// Excused reports a finding that is shown, but does not fail the hunt.
func (f Finding) Excused() bool { return f.Excuse() != "" }

// Excuse says in a word why a finding does not fail the hunt, or is "".
func (f Finding) Excuse() string {
	switch {
	case f.Quarantined:
		return "quarantined"
	case f.Known:
		return "known"
	case f.Unchanged:
		return "unchanged"
	}
	return ""
}

// Standing has a sentence for each thing that the baseline, a quarantine and -changed say about the finding.
func (f Finding) Standing() []string {
	var known, changed, unchanged string
	if f.Known {
		known = "known from the baseline"
	}
	if f.Changed != "" {
		changed = "not excused by the baseline: " + f.Changed
	}
	if f.Unchanged {
		unchanged = "its test is unchanged, so -gate changed lets it pass"
	}
	sentences := []string{known, changed, f.History.String(), f.QuarantineNote, unchanged, f.Base.String()}
	return slices.DeleteFunc(sentences, func(sentence string) bool { return sentence == "" })
}

// History is what a baseline that grows knows of a finding. Its days are UTC.
type History struct {
	FirstSeen string `json:"first_seen"`
	LastSeen  string `json:"last_seen"`
	// Failed and Runs are summed over the hunts since it was first seen.
	Failed int `json:"failed"`
	Runs   int `json:"runs"`
}

func (h History) String() string {
	if h.Runs == 0 {
		return ""
	}
	return fmt.Sprintf("seen from %s to %s, in %d of %s", h.FirstSeen, h.LastSeen, h.Failed, Plural(h.Runs, "run"))
}

// Base says whether a finding also occurs at the commit that -changed compares with.
type Base struct {
	Commit string `json:"commit"`
	// Occurs is set if its replay failed there in the same way, in the last of Runs runs.
	Occurs bool `json:"occurs"`
	Runs   int  `json:"runs"`
	// Untried says why there is no answer, if there is none.
	Untried string `json:"untried,omitempty"`
}

func (b Base) String() string {
	switch {
	case b.Commit == "":
		return ""
	case b.Untried != "":
		return fmt.Sprintf("not tried at the base %.10s: %s", b.Commit, b.Untried)
	case b.Occurs:
		return fmt.Sprintf("it also occurs at the base %.10s", b.Commit)
	}
	return fmt.Sprintf("it did not occur in %s at the base %.10s", Plural(b.Runs, "run"), b.Commit)
}
