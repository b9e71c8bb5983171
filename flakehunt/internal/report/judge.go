package report

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/snag/snag/internal/cli"
)

// ID names a finding by what stays the same across hunts. The key tells one
// test's failures apart, and must hold no line number and no message's values.
func ID(pkg, test, key string) string {
	sum := sha256.Sum256([]byte(pkg + "\x00" + test + "\x00" + key))
	return hex.EncodeToString(sum[:4])
}

// Settle derives verdicts and statuses from the counts, and puts every list in its order.
func (r *Report) Settle() {
	r.Version = Version
	for i := range r.Tests {
		r.Tests[i].Verdict = r.Tests[i].verdict()
	}
	troubled := map[string]bool{}
	for i := range r.Findings {
		f := &r.Findings[i]
		troubled[f.Package] = true
		f.Partners = orEmpty(f.Partners)
		f.Cause = cmp.Or(f.Cause, UnknownCause)
	}
	for i := range r.Packages {
		if p := &r.Packages[i]; troubled[p.Package] && p.Status != BuildFailed {
			p.Status = HasFindings
		}
	}
	slices.SortFunc(r.Packages, func(a, b Package) int { return cmp.Compare(a.Package, b.Package) })
	slices.SortFunc(r.Tests, func(a, b Test) int {
		return cmp.Or(cmp.Compare(a.Package, b.Package), cmp.Compare(a.Test, b.Test))
	})
	slices.SortFunc(r.Findings, compareFindings)
	slices.SortFunc(r.Notes, func(a, b Note) int {
		return cmp.Or(cmp.Compare(a.Package, b.Package), cmp.Compare(a.Test, b.Test), cmp.Compare(a.Text, b.Text))
	})
	r.Vary, r.Packages, r.Tests = orEmpty(r.Vary), orEmpty(r.Packages), orEmpty(r.Tests)
	r.Findings, r.Notes = orEmpty(r.Findings), orEmpty(slices.Compact(r.Notes))
}

// orEmpty keeps null out of the JSON.
func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}

// compareFindings puts first what bites today, and timing findings tightest first.
func compareFindings(a, b Finding) int {
	return cmp.Or(
		cmp.Compare(min(b.PlainFailed, 1), min(a.PlainFailed, 1)),
		cmp.Compare(a.MarginMicros, b.MarginMicros),
		cmp.Compare(a.Package, b.Package), cmp.Compare(a.Test, b.Test),
		cmp.Compare(b.Failed, a.Failed), cmp.Compare(a.ID, b.ID))
}

func (t Test) verdict() Verdict {
	switch {
	case t.Failed > 0 && t.Passed+t.SubtestFailed == 0:
		return Failing
	case t.Failed > 0:
		return Flaky
	case t.Passed > 0:
		return Stable
	case t.Skipped > 0 && t.SubtestFailed+t.Interrupted+t.Induced == 0:
		return Skipped
	}
	return Unknown
}

// Status is the exit status that the report calls for, with the reason if that is Trouble.
func (r *Report) Status() (cli.Status, error) {
	if r.Interrupted {
		return cli.Interrupted, nil
	}
	if n := r.countPackages(BuildFailed); n > 0 {
		return cli.Trouble, fmt.Errorf("%s did not build", Plural(n, "package"))
	}
	if slices.ContainsFunc(r.Findings, func(f Finding) bool { return !f.Known }) {
		return cli.Findings, nil
	}
	if i := slices.IndexFunc(r.Packages, func(p Package) bool { return p.Status == NotRun }); i >= 0 {
		return cli.Trouble, fmt.Errorf("the hunt ended before %s had a verdict, starting with %s", Plural(r.countPackages(NotRun), "package"), r.Packages[i].Package)
	}
	switch {
	case r.Unaffected:
	case len(r.Tests) == 0:
		return cli.Trouble, errors.New("no test ran: nothing matched the packages and -run")
	case !slices.ContainsFunc(r.Tests, func(t Test) bool { return t.Passed+t.Failed > 0 }):
		return cli.Trouble, errors.New("no test ran to its end: every one was skipped or cut short")
	}
	return cli.Clean, nil
}

func (r *Report) countPackages(status PackageStatus) int {
	n := 0
	for _, p := range r.Packages {
		if p.Status == status {
			n++
		}
	}
	return n
}

// Line is the source text at f.At, or "".
func (f Finding) Line() string {
	line, _ := strconv.Atoi(f.At[strings.LastIndexByte(f.At, ':')+1:])
	if i := line - f.Excerpt.FirstLine; i >= 0 && i < len(f.Excerpt.Lines) {
		return strings.TrimSpace(f.Excerpt.Lines[i])
	}
	return ""
}

// Plural counts a regular noun: "1 test", "2 tests".
func Plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return strconv.Itoa(n) + " " + noun + "s"
}
