package replay

import (
	"cmp"
	"path"
	"slices"

	"github.com/snag/snag/flakehunt/internal/vary"
)

// A guess puts the first few delays on lines that are sites today.
type guess struct {
	delays []vary.Delay
	shift  int // of the last delay
	// edits counts the places at which lines must have come or gone, and lines how many in all.
	edits, lines int
}

// movedDelays makes at most that many guesses at where edits have taken the delays,
// those that need the fewest and smallest edits first. Edits keep lines in their order.
func movedDelays(delays, sites []vary.Delay, most int) (moved [][]vary.Delay) {
	if len(delays) == 0 {
		return nil
	}
	delays = slices.SortedStableFunc(slices.Values(delays), func(a, b vary.Delay) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
	})
	guesses := []guess{{}}
	for i, delay := range delays {
		var longer []guess
		for _, line := range linesLike(delay, sites) {
			for _, g := range guesses {
				if i == 0 || delays[i-1].File != delay.File {
					g.shift = 0
				} else if cmp.Compare(line, g.delays[i-1].Line) != cmp.Compare(delay.Line, delays[i-1].Line) {
					continue
				}
				longer = append(longer, g.placing(delay, line))
			}
		}
		slices.SortStableFunc(longer, func(a, b guess) int { return cmp.Or(cmp.Compare(a.edits, b.edits), cmp.Compare(a.lines, b.lines)) })
		guesses = longer[:min(len(longer), most)]
	}
	for _, g := range guesses {
		moved = append(moved, g.delays)
	}
	return moved
}

// linesLike lists the lines of the delay's file that have a site of its kind, or else its own line.
func linesLike(delay vary.Delay, sites []vary.Delay) (lines []int) {
	for _, site := range sites {
		if site.Kind == delay.Kind && path.Base(site.File) == path.Base(delay.File) && !slices.Contains(lines, site.Line) {
			lines = append(lines, site.Line)
		}
	}
	if lines == nil {
		return []int{delay.Line}
	}
	return lines
}

func (g guess) placing(delay vary.Delay, line int) guess {
	change := line - delay.Line - g.shift
	if change != 0 {
		g.edits, g.lines = g.edits+1, g.lines+max(change, -change)
	}
	g.shift, delay.Line = line-delay.Line, line
	g.delays = append(slices.Clip(g.delays), delay)
	return g
}
