package render

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/snag/snag/flakehunt/internal/report"
)

var lostUpdate = &report.Story{
	Switches:   1,
	Goroutines: []report.Goroutine{{Name: "A", Test: "TestA"}, {Name: "B", Started: "a.go:5"}, {Name: "C", Started: "a.go:5"}},
	Stretches: []report.Stretch{
		{Goroutine: "A", To: "a_test.go:9", Ending: report.Blocks, Reason: "chan receive"},
		{Goroutine: "B", To: "a.go:7", Ending: report.StopsBefore, Forced: true, Code: "x <- <script>"},
		{Goroutine: "C", Ending: report.Exits},
		{Goroutine: "B", Ending: report.Exits, Skipped: 3},
	},
}

func TestATimelineHasALaneForEachGoroutine(t *testing.T) {
	var rows []string
	for _, row := range drawTimeline(lostUpdate).Rows {
		var states []string
		for _, cell := range row.Cells {
			states = append(states, cell.State)
		}
		rows = append(rows, strings.Join(states, "|"))
	}
	require.Equal(t, []string{"runs||", "blocked|runs forced|", "blocked|held|runs", "", "|runs|"}, rows)
}

func TestAStoryAndMarginsStayTextInThePage(t *testing.T) {
	r := &report.Report{
		Findings: []report.Finding{{ID: "1", Test: "TestA", Failed: 1, Runs: 2, Story: lostUpdate}},
		Margins:  []report.Margin{{Test: "Test<b>", Micros: 20_000, At: "a.go:5"}},
	}
	r.Derive()
	var page strings.Builder
	require.NoError(t, HTML(&page, r))
	require.Contains(t, page.String(), "<code>x &lt;- &lt;script&gt;</code>")
	require.Contains(t, page.String(), "20 ms<td>Test&lt;b&gt;")
}
