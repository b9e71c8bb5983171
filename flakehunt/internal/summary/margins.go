package summary

import (
	"fmt"
	"strings"

	"github.com/snag/snag/flakehunt/internal/report"
)

// shownMargins is how many of the tightest margins the terminal lists.
const shownMargins = 10

// story prints a failing schedule, one sentence a line.
func (p printer) story(story *report.Story) {
	if story == nil {
		return
	}
	sentences := story.Sentences()
	if story.Diverged != "" {
		sentences = append(sentences, "The replay is not exact: "+story.Diverged)
	}
	p.field("story", strings.Join(sentences, "\n"))
}

// margins lists the tests that passed, but fail on a slower machine.
func (p printer) margins() {
	margins := p.report.Margins
	for _, margin := range margins[:min(len(margins), shownMargins)] {
		p.heading(p.colour.Warn("MARGIN"), margin.Package, margin.Test)
		p.paragraph(margin.Sentence())
	}
	if len(margins) > shownMargins {
		fmt.Fprintf(p.out, "%s of up to 500 ms; -json and -html list them all\n", report.Plural(len(margins)-shownMargins, "wider margin"))
	}
}
