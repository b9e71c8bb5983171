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
	maxStrips = 100 // findings drawn with their runs
	shownRows = 100 // tests shown until the reader asks for more
)

type pageData struct {
	*report.Report
	Headline, Confidence string
	Cards                []card
	Rows                 []report.Test
	ShownRows            int
	Broken               []report.Package
}

type card struct {
	finding
	Source   []sourceLine
	Strip    *strip
	Timeline *timeline
}

type sourceLine struct {
	Number int
	Text   string
	Blamed bool
}

// HTML writes the report as one self-contained page, findings first.
func HTML(w io.Writer, r *report.Report) error {
	data := pageData{Report: r, Headline: headline(r), Confidence: confidence(r), Cards: cards(r), ShownRows: shownRows}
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

// cards puts new findings before known ones.
func cards(r *report.Report) []card {
	packages := map[string]report.Package{}
	for _, p := range r.Packages {
		packages[p.Package] = p
	}
	runs := map[string][]run{}
	var cards []card
	findings := findingsOf(r)
	for _, known := range []bool{false, true} {
		for _, f := range findings {
			if f.Known != known {
				continue
			}
			c := card{finding: f, Timeline: drawTimeline(f.Story)}
			_, blamed := f.place()
			for i, text := range f.Excerpt.Lines {
				c.Source = append(c.Source, sourceLine{f.Excerpt.FirstLine + i, text, f.Excerpt.FirstLine+i == blamed})
			}
			if len(cards) < maxStrips {
				if runs[f.Package] == nil {
					runs[f.Package] = runsOf(packages[f.Package])
				}
				c.Strip = drawStrip(f.Finding, runs[f.Package])
			}
			cards = append(cards, c)
		}
	}
	return cards
}
