package summary

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/internal/cli"
)

// shownSearches is how many of the searched tests the terminal lists.
const shownSearches = 5

// searched lists the tests that had further seeds or several interleavings, those with the most interleavings first.
func (p printer) searched() {
	tests := slices.DeleteFunc(slices.Clone(p.report.Tests), func(t report.Test) bool { return t.Search() == "" })
	slices.SortStableFunc(tests, func(a, b report.Test) int {
		return cmp.Or(cmp.Compare(b.Interleavings, a.Interleavings), cmp.Compare(b.FurtherSeeds, a.FurtherSeeds))
	})
	for _, test := range tests[:min(len(tests), shownSearches)] {
		fmt.Fprintln(p.out, p.colour.Faint(cli.Printable(fmt.Sprintf("searched %s %s: %s", test.Package, test.Test, test.Search()))))
	}
	if len(tests) > shownSearches {
		fmt.Fprintln(p.out, p.colour.Faint(fmt.Sprintf("searched %s; -json lists them all", report.Plural(len(tests)-shownSearches, "more test"))))
	}
}
