package chart

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/snag/snag/internal/cli"
)

const (
	columns = 64
	rows    = 8
)

var glyphs = map[Role][]rune{Load: []rune("░▒▓#%+"), Request: []rune("█"), Limit: []rune("─╌┈═")}

// Text draws the panel for a terminal. It reads the same without colour.
func (p Panel) Text(colour cli.Palette) string {
	a := p.axis()
	top, symbols := p.highest(a), p.symbols()
	// Small whole amounts get a whole number of rows each.
	height := rows
	if top <= rows && top == math.Trunc(top) {
		height = rows / int(top) * int(top)
		height = min(height, 2*int(top))
	}
	margin := len(number(top)) + 1
	var out strings.Builder
	fmt.Fprintln(&out, cli.Printable(p.heading()))
	grid := p.grid(a, top, height, symbols)
	for row, cells := range slices.Backward(grid) {
		label := ""
		if row == height-1 {
			label = number(top)
		}
		fmt.Fprintf(&out, "%*s │%s\n", margin, label, strings.TrimRight(string(cells), " "))
	}
	fmt.Fprintf(&out, "%*s └%s\n", margin, "0", strings.Repeat("─", columns))
	indent := strings.Repeat(" ", margin+2)
	fmt.Fprintln(&out, indent+colour.Faint(p.tickLine(a)))
	for _, line := range p.markLines(a, colour) {
		fmt.Fprintln(&out, indent+line)
	}
	line := ""
	for i, s := range p.Series {
		entry := string(symbols[i]) + " " + cli.Printable(s.legend())
		if line != "" && len([]rune(line+entry)) > columns+12 {
			fmt.Fprintln(&out, indent+strings.TrimSpace(line))
			line = ""
		}
		line += entry + "   "
	}
	return out.String() + indent + strings.TrimSpace(line) + "\n"
}

func (p Panel) symbols() (symbols []rune) {
	used := map[Role]int{}
	for _, s := range p.Series {
		symbols = append(symbols, glyphs[s.Role][used[s.Role]%len(glyphs[s.Role])])
		used[s.Role]++
	}
	return symbols
}

// grid returns the cells, lowest row first. A limit lies in the highest row that may be filled,
// and shows through a load and other limits now and then.
func (p Panel) grid(a axis, top float64, height int, symbols []rune) [][]rune {
	grid := make([][]rune, height)
	for row := range grid {
		grid[row] = []rune(strings.Repeat(" ", columns))
	}
	for column := range columns {
		tops := p.stack(a.xs[a.stretchAt((float64(column)+0.5)/columns)])
		filled, below := 0, 0.0
		for i, s := range p.Series {
			if s.Role != Limit && tops[i] > below {
				// Whatever is there at all gets a cell.
				for end := min(height, max(filled+1, int(math.Round(tops[i]/top*float64(height))))); filled < end; filled++ {
					grid[filled][column] = symbols[i]
				}
				below = tops[i]
			}
		}
		for i, s := range p.Series {
			row := min(height, int(math.Round(tops[i]/top*float64(height)))) - 1
			if s.Role == Limit && row >= 0 && (grid[row][column] == ' ' || column%8 == 7-2*(i%4)) {
				grid[row][column] = symbols[i]
			}
		}
	}
	return grid
}

func (p Panel) tickLine(a axis) string {
	line := ""
	for _, t := range p.ticks(a, 1.0/columns) {
		column := min(int(math.Round(t.at*columns)), columns+1-len(t.text))
		if line != "" {
			column = max(column, len(line)+1)
		}
		line = fmt.Sprintf("%-*s%s", max(column, 0), line, t.text)
	}
	return line
}

// markLines gives each label a line, on which all the marks with that label are drawn.
func (p Panel) markLines(a axis, colour cli.Palette) (lines []string) {
	const mostLines = 8
	var labels []string
	for _, violations := range []bool{true, false} {
		for _, m := range p.Marks {
			if m.Violation != violations || slices.Contains(labels, m.Label) {
				continue
			}
			labels = append(labels, m.Label)
			if len(labels) <= mostLines {
				lines = append(lines, p.markLine(a, m, colour))
			}
		}
	}
	if len(labels) > mostLines {
		lines = append(lines, fmt.Sprintf("and %d more marks", len(labels)-mostLines))
	}
	return lines
}

func (p Panel) markLine(a axis, like Mark, colour cli.Palette) string {
	cells, symbol, paint := []rune(strings.Repeat(" ", columns)), '↑', colour.Warn
	if like.Violation {
		symbol, paint = '^', colour.Bad
	}
	for _, m := range p.Marks {
		first := min(int(math.Round(a.place(m.From)*columns)), columns-1)
		for column := first; m.Label == like.Label && column < max(first+1, int(math.Round(a.place(m.To)*columns))); column++ {
			cells[column] = symbol
		}
	}
	return paint(strings.TrimRight(string(cells), " ") + " " + cli.Printable(like.Label))
}
