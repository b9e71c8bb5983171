package report_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/flakehunt/internal/vary"
)

func adviceFor(f report.Finding) report.Advice {
	f.At = f.Evidence.Site
	r := report.Report{Findings: []report.Finding{f}}
	r.Derive()
	return r.Findings[0].Advice
}

func TestAdviceSaysWhoseLineItIsAndNeverHidesABugOfTheCode(t *testing.T) {
	stalled := func(site string) report.Advice {
		return adviceFor(report.Finding{Cause: "schedule", Symptom: report.Failure, Evidence: report.Evidence{Site: site, Delays: []report.Delay{{Kind: "after"}}}})
	}
	assert.Equal(t, report.InTest, stalled("p/a_test.go:3").In)
	assert.Contains(t, stalled("p/a_test.go:3").Fix, "The line is in the test. Wait for the event")
	assert.Equal(t, report.InCode, stalled("p/a.go:3").In)
	assert.Contains(t, stalled("p/a.go:3").Fix, "a wait in the test would hide the bug")
	assert.Equal(t, report.InDependency, stalled("example.com/lib@v1.2.0/a.go:3").In)
	assert.NotContains(t, stalled("").Fix, "The line is in", "no line was shown")
}

func TestAdviceNamesTheSharedState(t *testing.T) {
	advice := adviceFor(report.Finding{Cause: "test-order", Evidence: report.Evidence{
		Site: "a_test.go:3", States: []report.State{{Kind: report.EnvironmentState, Name: "MODE"}},
	}})
	assert.Equal(t, "The line is in the test. Use t.Setenv, which restores MODE when the test ends.", advice.Fix)
}

func TestEveryCauseHasAdvice(t *testing.T) {
	for _, source := range vary.All() {
		assert.NotEmpty(t, adviceFor(report.Finding{Cause: source.Cause}).Fix, source.Name)
	}
	assert.Zero(t, adviceFor(report.Finding{Cause: vary.UnknownCause, Says: "got 1, want 2"}))
}

func TestAWellKnownMessageIsAHintUnlessAnExperimentConfirmedIt(t *testing.T) {
	for says, want := range map[string]string{
		"TempDir RemoveAll cleanup: unlinkat /tmp/x/001: directory not empty":               "still writes",
		"listen tcp 127.0.0.1:4000: bind: address already in use":                           "port 0",
		"fork/exec /tmp/hook: text file busy":                                               "ForkLock",
		"net/http: HTTP/1.x transport connection broken: http: CloseIdleConnections called": "DefaultTransport",
		"panic: Log in goroutine after TestEngine has completed: stopped":                   "after the test has ended",
	} {
		advice := adviceFor(report.Finding{Cause: vary.UnknownCause, Says: says})
		assert.Contains(t, advice.Hint, want, says)
		assert.Empty(t, advice.Fix, says)
	}
	const inUse = "bind: address already in use"
	assert.NotEmpty(t, adviceFor(report.Finding{Cause: "repeat", Says: inUse}).Hint)
	assert.Empty(t, adviceFor(report.Finding{Cause: "io", Says: inUse, Evidence: report.Evidence{Pattern: report.PortTaken}}).Hint)
}
