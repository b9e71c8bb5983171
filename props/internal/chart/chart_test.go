package chart

import (
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/snag/snag/internal/cli"
)

var overcommitted = Panel{
	Title: "All users", Unit: "MB", From: 0, To: 4,
	Series: []Series{
		{"user a", Load, []Point{{0, 1}, {2, 0}}},
		{"step 2", Request, []Point{{1, 1}, {3, 0}}},
		{"capacity", Limit, []Point{{0, 1}}},
	},
	Marks: []Mark{{From: 1, To: 2, Label: "over capacity", Violation: true}},
}

func TestTextStacksLoadsAndMarksTheViolation(t *testing.T) {
	assert.Equal(t, `
All users (MB)
 2 │                ████████████████
   │                ████████████████
   │░░░─░░░░░░░─░░░░░░░─░░░░░░░─░░░░███─███████─████────────────────
   │░░░░░░░░░░░░░░░░░░░░░░░░░░░░░░░░████████████████
 0 └────────────────────────────────────────────────────────────────
    0               1               2               3               4
                    ^^^^^^^^^^^^^^^^ over capacity
    ░ user a   █ step 2   ─ capacity: 1
`, "\n"+overcommitted.Text(cli.Palette{}))
}

func TestAMillisecondStaysVisibleBesideAllOfTime(t *testing.T) {
	p := Panel{From: math.MinInt64, To: math.MaxInt64, Series: []Series{{"brief", Request, []Point{{5, 1}, {6, 0}}}}}
	plot, _, _ := strings.Cut(p.Text(cli.Palette{}), "└")
	assert.Contains(t, plot, "█")
}

func TestAnEmptyPanelIsDrawn(t *testing.T) {
	html, err := Panel{}.HTML()
	require.NoError(t, err)
	assert.NotContains(t, string(html)+Panel{}.Text(cli.Palette{}), "NaN")
}

func TestNamesStayText(t *testing.T) {
	name := "<script>\x1b[2J"
	p := Panel{Title: name, Series: []Series{{name, Load, []Point{{0, 1}}}}, Marks: []Mark{{Label: name, Violation: true}}}
	html, err := p.HTML()
	require.NoError(t, err)
	assert.NotContains(t, html, "<script>")
	assert.Contains(t, html, `class="violation"`)
	assert.NotContains(t, p.Text(cli.Palette{}), "\x1b")
}

func TestDuration(t *testing.T) {
	for ms, want := range map[int64]string{1500: "1500ms", 90_000: "1m30s", 84_600_000: "23h30m", -1000: "-1000ms"} {
		assert.Equal(t, want, Duration(ms))
	}
}
