package report

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/snag/snag/flakehunt/internal/vary"
)

func TestAGroupIsExplainedByItsSurestAndSimplestReplay(t *testing.T) {
	late := func(test string, reproduced int, evidence Evidence) Finding {
		evidence.Site = "worker.go:7"
		return Finding{ID: test, Test: test, Cause: vary.Schedule.Cause, Evidence: evidence, Replay: Replay{Reproduced: reproduced, Tried: 10}}
	}
	groups := group([]Finding{
		late("TestSeldomReplays", 3, Evidence{Experiments: 200}),
		late("TestNeedsTwoRuns", 10, Evidence{Experiments: 90, Repeated: true}),
		late("TestSimple", 10, Evidence{Experiments: 30}),
	})
	require.Len(t, groups, 1, "all have one cause and line")
	require.Equal(t, "TestSimple", groups[0][0].Test)
}
