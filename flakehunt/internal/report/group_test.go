package report

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/snag/snag/flakehunt/internal/vary"
)

func TestAGroupIsExplainedByAFindingThatNeedsNoSecondRun(t *testing.T) {
	late := func(test string, evidence Evidence) Finding {
		evidence.Site = "worker.go:7"
		return Finding{ID: test, Test: test, Cause: vary.Schedule.Cause, Evidence: evidence}
	}
	groups := group([]Finding{late("TestA", Evidence{Repeated: true, Experiments: 90}), late("TestB", Evidence{Experiments: 30})})
	require.Len(t, groups, 1, "both have one cause and line")
	require.Equal(t, "TestB", groups[0][0].Test)
}
