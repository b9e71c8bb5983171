package render

import (
	"cmp"
	_ "embed"
	"html/template"
	"io"
	"slices"
	"strings"

	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/internal/page"
)

var (
	//go:embed report.html
	bodyHTML string
	//go:embed report.css
	style string
	//go:embed report.js
	script string

	body = parse("report", bodyHTML+timelineHTML)
)

// Limits that keep a large report's page quick to open.
const (
	maxStrips    = 100 // groups drawn with their runs
	shownMembers = 10  // of a group
	shownRows    = 100 // tests shown until the reader asks for more
)

type pageData struct {
	*report.Report
	Headline  string
	Tested    []string
	Gaps      []report.Gap
	Cards     []card
	Rows      []report.Test
	ShownRows int
	Broken    []report.Package
}

type card struct {
	group
	// Listed are the first of Others, and Folded the rest, which show on request.
	Listed, Folded []member
	Source         []sourceLine
	Strip          *strip
	Timeline       *timeline
}

// A member is a further finding of a group. Its Says is empty if the first one's has the same words.
type member struct{ ID, Name, Rate, At, Says string }

type sourceLine struct {
	Number int
	Text   string
	Blamed bool
}

// HTML writes the report as one self-contained page, findings first.
func HTML(w io.Writer, r *report.Report) error {
	data := pageData{Report: r, Headline: headline(r), Tested: tested(r), Gaps: gapsBesidesBuilds(r), Cards: cards(r), ShownRows: shownRows}
	worst := []report.Verdict{report.Failing, report.Flaky, report.Unknown, report.Skipped, report.Stable}
	data.Rows = slices.SortedStableFunc(slices.Values(r.Tests), func(a, b report.Test) int {
		return cmp.Compare(slices.Index(worst, a.Verdict), slices.Index(worst, b.Verdict))
	})
	data.Broken = slices.DeleteFunc(slices.Clone(r.Packages), func(p report.Package) bool { return p.Status != report.BuildFailed })
	var content strings.Builder
	if err := body.Execute(&content, data); err != nil {
		return err
	}
	return page.Page{
		Title: "flakehunt: " + data.Headline,
		Style: template.CSS(style + timelineStyle), Script: template.JS(script), Body: template.HTML(content.String()),
	}.Write(w)
}

func cards(r *report.Report) []card {
	packages := map[string]report.Package{}
	for _, p := range r.Packages {
		packages[p.Package] = p
	}
	runs := map[string][]run{}
	var cards []card
	for _, g := range groupsOf(r) {
		c := card{group: g, Timeline: drawTimeline(g.Story)}
		_, blamed := g.place()
		for i, text := range g.Excerpt.Lines {
			c.Source = append(c.Source, sourceLine{g.Excerpt.FirstLine + i, text, g.Excerpt.FirstLine+i == blamed})
		}
		var members []member
		for _, f := range g.Others {
			members = append(members, member{ID: f.ID, Name: g.NameOf(f), Rate: f.Rate(), At: cmp.Or(f.FailsAt, f.At), Says: g.SaysOf(f)})
		}
		listed := min(len(members), shownMembers)
		c.Listed, c.Folded = members[:listed], members[listed:]
		if len(cards) < maxStrips {
			if runs[g.Package] == nil {
				runs[g.Package] = runsOf(packages[g.Package])
			}
			c.Strip = drawStrip(g.Finding, runs[g.Package])
		}
		cards = append(cards, c)
	}
	return cards
}
