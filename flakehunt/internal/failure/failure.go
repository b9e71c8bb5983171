// Package failure reads what a failing test printed: its messages, a panic,
// a dump of goroutines or a race report.
package failure

import (
	"regexp"
	"strings"

	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/flakehunt/internal/srcfile"
)

// OutsideTests is the name of the test when a process fails before, between or after them.
const OutsideTests = "TestMain"

// HangKey is the Key of every hang: whether it spins or blocks can differ between samples.
const HangKey = "hang"

// Failure is one test's failure in one run.
type Failure struct {
	Test    string
	Spec    string // within a Ginkgo suite
	Guessed bool   // nothing showed that Test, which was running, caused the failure
	Symptom report.Symptom
	// Key is equal for failures of one test that are the same failure. It holds no line number and no values.
	Key string
	// FormerKey is the key that the first release gave such a failure, if that was another.
	FormerKey string
	Says      string
	// At is the assertion, the panicking or stuck line, or the racing access.
	At srcfile.Line
	// Also is the other racing access, or the go statement of a goroutine that panicked.
	Also srcfile.Line
	// Stack holds a stuck goroutine's frames in the user's code, innermost first.
	Stack  []Frame
	Output string
	// ConcurrentMapUse is set if the runtime crashed because it caught a race on a map.
	ConcurrentMapUse bool
	// Collided is set if the output says that something else held a port or a lock.
	Collided bool
}

var values = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|\[[^\]]*\]|\S*[\d/]\S*`)

// Shape is a message without the parts that are likely to be values.
func Shape(message string) string {
	return strings.Join(strings.Fields(values.ReplaceAllString(message, " ")), " ")
}

var collision = regexp.MustCompile(`(?i)address already in use|only one usage of each socket address|database is locked`)

// SaysCollision reports whether output says that something else holds a port or a lock.
func SaysCollision(output string) bool { return collision.MatchString(output) }
