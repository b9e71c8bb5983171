package report

import (
	"regexp"
	"slices"

	"github.com/snag/snag/flakehunt/internal/vary"
)

// A knownMessage is a failure's message that nearly always has the same explanation.
type knownMessage struct {
	pattern     *regexp.Regexp
	explanation string
	// confirmedBy reports whether a diagnosis showed what the explanation says. It is nil if none can.
	confirmedBy func(Finding) bool
}

func needsLateGoroutine(f Finding) bool {
	return f.Cause.Source() == vary.Schedule || f.Cause.Source() == vary.Interleave || f.Evidence.Pattern == OutlivesTest
}

var knownMessages = []knownMessage{
	{
		pattern:     regexp.MustCompile(`TempDir RemoveAll cleanup: .*not empty`),
		explanation: "Something still writes into t.TempDir while it is being removed: stop that goroutine or process, and wait for it, before the test returns.",
		confirmedBy: needsLateGoroutine,
	},
	{
		pattern:     regexp.MustCompile(`TempDir RemoveAll cleanup`),
		explanation: "t.TempDir could not be removed: a file in it is still open or being written, or a directory in it is not writable.",
	},
	{
		pattern:     regexp.MustCompile(`(?i)address already in use`),
		explanation: "The port is fixed, or was released before it was used. Listen on port 0 and keep that listener, or ask the server for its address.",
		confirmedBy: func(f Finding) bool { return f.Evidence.Pattern == PortTaken },
	},
	{
		pattern: regexp.MustCompile(`(?i)text file busy`),
		explanation: "A process that another goroutine forked still holds the descriptor with which this program was written. " +
			"Write it before the parallel tests start, or hold syscall.ForkLock.RLock while writing it.",
		confirmedBy: func(f Finding) bool { return f.Evidence.Pattern == ForkedWhileWriting },
	},
	{
		pattern: regexp.MustCompile(`CloseIdleConnections called`),
		explanation: "Closing an httptest.Server closes the idle connections of http.DefaultTransport, which parallel tests share. " +
			"Use the server's own Client, or give each test its own Transport.",
	},
	{
		pattern:     regexp.MustCompile(`in goroutine after \S+ has completed`),
		explanation: "A goroutine uses t after the test has ended. Whatever stops that goroutine must also wait for it, and the test must call that before it returns.",
		confirmedBy: needsLateGoroutine,
	},
}

// wellKnownMessage is the zero value if the finding says nothing well known.
func wellKnownMessage(f Finding) knownMessage {
	texts := append([]string{f.Says}, f.Messages...)
	for _, known := range knownMessages {
		if slices.ContainsFunc(texts, known.pattern.MatchString) {
			return known
		}
	}
	return knownMessage{}
}
