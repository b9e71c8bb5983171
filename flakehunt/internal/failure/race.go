package failure

import (
	"regexp"
	"slices"
	"strings"

	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/flakehunt/internal/srcfile"
)

var racePart = regexp.MustCompile(`^(?i)(?:previous )?((?:atomic )?(?:read|write)) at |^(Goroutine) \d+ `)

// Race describes one report of the race detector, and lists the names on its stacks that could be tests.
func Race(tree *srcfile.Tree, text string) (Failure, []string) {
	stacks := parseStacks(text, func(line string) string {
		parts := racePart.FindStringSubmatch(line)
		if parts != nil {
			return strings.ToLower(parts[1] + parts[2])
		}
		return ""
	})
	type access struct {
		verb  string
		frame Frame
	}
	var accesses []access
	var tests []string
	for _, s := range stacks {
		tests = append(tests, s.tests()...)
		own := s.own(tree)
		if s.header != "goroutine" && len(own) > 0 {
			accesses = append(accesses, access{s.header, own[0]})
		}
	}
	// The detector's order depends on which came first; ours must not.
	slices.SortStableFunc(accesses, func(a, b access) int { return strings.Compare(b.verb, a.verb) })
	f := Failure{Symptom: report.Race, Output: text, Says: "data race"}
	var names, described []string
	for _, a := range accesses {
		names = append(names, a.frame.name())
		described = append(described, "a "+a.verb+" at "+tree.At(a.frame.Line))
	}
	if len(accesses) > 0 {
		f.At, f.Says = accesses[0].frame.Line, "data race: "+strings.Join(described, " and ")
	}
	if len(accesses) > 1 {
		f.Also = accesses[1].frame.Line
	}
	slices.Sort(names)
	f.Key = strings.TrimSpace("race " + strings.Join(names, " "))
	return f, tests
}
