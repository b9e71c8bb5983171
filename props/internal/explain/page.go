package explain

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"math"
	"strings"

	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/internal/page"
	"github.com/snag/snag/props/internal/chart"
)

var (
	//go:embed page.html
	pageHTML string
	//go:embed page.css
	pageCSS      string
	pageTemplate = template.Must(template.New("explain").Parse(pageHTML))
)

// WritePage writes the report as one HTML file that loads nothing.
func (r Report) WritePage(out io.Writer) error {
	var body strings.Builder
	if err := pageTemplate.Execute(&body, r); err != nil {
		return err
	}
	return page.Page{Title: r.Config + " on " + r.Nodes.String(), Style: chart.Style + template.CSS(pageCSS), Body: template.HTML(body.String())}.Write(out)
}

// Percent returns an amount's memory as a percentage of the cluster's, for the length of a bar.
func (r Report) Percent(v resource.Vector) string {
	return fmt.Sprintf("%.1f", 100*float64(v.Memory)/float64(r.Nodes.Total().Memory))
}

// WaitChart draws how preemption gives the queue its guarantee, or returns nil if it gives nothing.
func (q Queue) WaitChart() *chart.Panel {
	if q.Wait == nil || q.Wait.Milliseconds == 0 {
		return nil
	}
	gigabytes := func(mb int64) float64 { return math.Round(float64(mb)*10/1024) / 10 }
	held := chart.Series{Name: "held", Role: chart.Load}
	for _, gain := range q.Wait.Gains {
		held.Points = append(held.Points, chart.Point{X: gain.At, Y: gigabytes(gain.Memory)})
	}
	guarantee := chart.Series{Name: "guarantee", Role: chart.Limit, Points: []chart.Point{{Y: gigabytes(q.Guarantee.Memory)}}}
	margin := divideUp(q.Wait.Milliseconds, 10_000) * 1000
	return &chart.Panel{Title: q.Name + " after asking", Unit: "GB", To: q.Wait.Milliseconds + margin, Series: []chart.Series{held, guarantee}}
}
