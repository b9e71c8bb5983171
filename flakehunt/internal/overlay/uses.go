package overlay

import (
	"slices"
	"strings"

	"github.com/snag/snag/flakehunt/internal/vary"
)

// use is a test's use of something that is varied only where it is used.
type use struct{ test, what, name, file string }

// Seen says what the traced tests depend on. It leaves out a variable that may be a switch for tests:
// any that a skipped test read, and CI unless only the code under test reads it, during a test.
func (t *Trace) Seen(skipped func(test string) bool) vary.Seen {
	seen := vary.Seen{Clock: len(t.Sites(vary.ClockRead)) > 0}
	switches := map[string]bool{}
	for _, u := range t.uses {
		switch u.what {
		case "crypto":
			seen.Crypto = len(t.Services()) == 0 // a service could still hold an id from a run with the same seed
		case "pointer-keys":
			seen.PointerKeys = true
		case "file-time":
			seen.FileTimes = true
		case "zone":
			seen.Zones = append(seen.Zones, u.name)
		case "variable":
			seen.Variables = append(seen.Variables, u.name)
			switches[u.name] = switches[u.name] || skipped(u.test) || u.name == "CI" && (u.test == "" || strings.HasSuffix(u.file, "_test.go"))
		}
	}
	seen.Variables = slices.DeleteFunc(seen.Variables, func(name string) bool { return switches[name] })
	slices.Sort(seen.Zones)
	slices.Sort(seen.Variables)
	seen.Zones, seen.Variables = slices.Compact(seen.Zones), slices.Compact(seen.Variables)
	return seen
}

// CryptoUsers lists the tests that drew from crypto/rand. "" stands for code outside any test.
func (t *Trace) CryptoUsers() (tests []string) {
	for _, u := range t.uses {
		if u.what == "crypto" {
			tests = append(tests, u.test)
		}
	}
	return tests
}
