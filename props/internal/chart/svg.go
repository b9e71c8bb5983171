package chart

import (
	_ "embed"
	"fmt"
	"html/template"
	"strings"
)

// Style is what a page needs for HTML's panels.
const Style template.CSS = `
.chart h3 { margin: 0; font-size: 1rem; }
.chart ul { display: flex; flex-wrap: wrap; gap: .2rem 1.2rem; margin: 0; padding: 0; list-style: none; font-size: 13px; }
.chart li svg { margin-right: .4rem; }
.chart .axis { fill: none; stroke: var(--muted); }
.chart .limit { fill: none; stroke-width: 1.5; }
.chart .violation { fill: var(--bad); fill-opacity: .14; stroke: var(--bad); }
.chart .event { fill: var(--warn); fill-opacity: .14; stroke: var(--warn); }
.chart text.label { fill: var(--bad); font-weight: 600; }`

// The plot's place within the picture.
const (
	left, right = 90.0, 950.0
	head, foot  = 24.0, 194.0
	// characterWidth is about that of a digit in a label.
	characterWidth = 7.0
)

var (
	//go:embed panel.html
	panelHTML     string
	panelTemplate = template.Must(template.New("panel").Parse(panelHTML))
	dashes        = []string{"7 4", "2 3", "12 3 2 3"}
)

type (
	shape struct {
		Name, Path, Dashes string
		Colour             template.CSS
	}
	band struct {
		X, Width float64
		Mark
	}
	label struct {
		X            float64
		Text, Anchor string
	}
)

// HTML draws the panel as inline SVG, with its heading and legend.
func (p Panel) HTML() (template.HTML, error) {
	a := p.axis()
	top := p.highest(a)
	x := func(position float64) float64 { return float64(int((left+position*(right-left))*10)) / 10 }
	picture := struct {
		Heading, Top  string
		Loads, Limits []shape
		Bands         []band
		Ticks, Labels []label
	}{Heading: p.heading(), Top: number(top)}
	for i, path := range p.paths(a, top, x) {
		switch s := p.Series[i]; s.Role {
		case Limit:
			picture.Limits = append(picture.Limits, shape{s.legend(), path, dashes[len(picture.Limits)%len(dashes)], "var(--text)"})
		case Request:
			picture.Loads = append(picture.Loads, shape{Name: s.Name, Path: path, Colour: "var(--series-1)"})
		default:
			colours := []template.CSS{"var(--series-0)", "var(--series-2)", "var(--series-3)", "var(--series-4)", "var(--series-5)", "var(--muted)"}
			picture.Loads = append(picture.Loads, shape{Name: s.Name, Path: path, Colour: colours[len(picture.Loads)%len(colours)]})
		}
	}
	anchored := func(position float64, text string) label {
		anchor := "start"
		if position+float64(len(text))*characterWidth/(right-left) > 1 {
			anchor = "end"
		}
		return label{x(position), text, anchor}
	}
	for _, m := range p.Marks {
		from := x(a.place(m.From))
		picture.Bands = append(picture.Bands, band{from, max(1, x(a.place(m.To))-from), m})
		if m.Violation {
			picture.Labels = append(picture.Labels, anchored(a.place(m.From), m.Label))
		}
	}
	for _, t := range p.ticks(a, characterWidth/(right-left)) {
		picture.Ticks = append(picture.Ticks, anchored(t.at, t.text))
	}
	var out strings.Builder
	err := panelTemplate.Execute(&out, picture)
	return template.HTML(out.String()), err
}

// paths returns each series' outline: the area between it and the one below, or a limit's line.
func (p Panel) paths(a axis, top float64, x func(float64) float64) []string {
	y := func(level float64) float64 { return foot - level/top*(foot-head) }
	paths := make([][]byte, len(p.Series))
	for k, instant := range a.xs[:len(a.xs)-1] {
		from, to, below := x(a.at[k]), x(a.at[k+1]), 0.0
		for i, level := range p.stack(instant) {
			switch {
			case p.Series[i].Role == Limit && k == 0:
				paths[i] = fmt.Appendf(paths[i], "M%g %.1fH%g", from, y(level), to)
			case p.Series[i].Role == Limit:
				paths[i] = fmt.Appendf(paths[i], "V%.1fH%g", y(level), to)
			case level > below:
				paths[i], below = fmt.Appendf(paths[i], "M%g %.1fV%.1fH%gV%.1fZ", from, y(below), y(level), to, y(below)), level
			}
		}
	}
	texts := make([]string, len(paths))
	for i, path := range paths {
		texts[i] = string(path)
	}
	return texts
}
