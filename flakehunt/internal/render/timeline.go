package render

import (
	_ "embed"
	"slices"

	"github.com/snag/snag/flakehunt/internal/report"
)

var (
	//go:embed timeline.html
	timelineHTML string
	//go:embed timeline.css
	timelineStyle string
)

// A timeline draws a story as a table: a lane for each goroutine, and time running down.
type timeline struct {
	*report.Story
	Rows []timelineRow
}

// A timelineRow has a cell for each lane, or else stands for stretches that are left out.
type timelineRow struct {
	Cells   []timelineCell
	Skipped int
}

// A timelineCell says what one goroutine does meanwhile. Its State is a class in timeline.css.
type timelineCell struct {
	State, Text, Code string
}

func drawTimeline(story *report.Story) *timeline {
	if story == nil || len(story.Goroutines) == 0 {
		return nil
	}
	t := &timeline{Story: story}
	meanwhile := make([]timelineCell, len(story.Goroutines))
	addRow := func(goroutine string, cell timelineCell, after string) {
		lane := slices.IndexFunc(story.Goroutines, func(g report.Goroutine) bool { return g.Name == goroutine })
		if lane < 0 {
			return
		}
		cells := slices.Clone(meanwhile)
		cells[lane], meanwhile[lane].State = cell, after
		t.Rows = append(t.Rows, timelineRow{Cells: cells})
	}
	for _, stretch := range story.Stretches {
		if stretch.Skipped > 0 {
			t.Rows = append(t.Rows, timelineRow{Skipped: stretch.Skipped})
			clear(meanwhile) // any of them may have run
		}
		cell, after := timelineCell{State: "runs", Text: stretch.Sentence(), Code: stretch.Code}, ""
		if stretch.Forced {
			cell.State, after = "runs forced", "held"
		} else if stretch.Ending == report.Blocks {
			after = "blocked"
		}
		addRow(stretch.Goroutine, cell, after)
	}
	for _, wait := range story.Waits {
		addRow(wait.Goroutine, timelineCell{State: "runs stuck", Text: wait.Sentence()}, "blocked")
	}
	return t
}
