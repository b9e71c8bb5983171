package baseline_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/snag/snag/flakehunt/internal/baseline"
	"github.com/snag/snag/flakehunt/internal/report"
)

func TestTheFirstReleasesMessagesStillExcuse(t *testing.T) {
	const output = "found unexpected goroutines:\n[Goroutine 6 in state select, with m.worker on top of the stack:\n]"
	recorded := report.Finding{ID: "a", Symptom: report.Failure, Failed: 1, Runs: 9, Outputs: []report.Output{{Text: output}},
		Says: "found unexpected goroutines: [Goroutine 6 in state select, with m.worker on top of th…"}
	known := baseline.Of(&report.Report{Findings: []report.Finding{recorded}})

	now := recorded
	now.Says = "goleak found goroutines still running (1): m.worker (select)"
	require.True(t, known.Excuses(now))

	now.Says, now.Outputs = "the disk is full", []report.Output{{Text: "the disk is full"}}
	require.False(t, known.Excuses(now))
}
