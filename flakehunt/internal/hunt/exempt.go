package hunt

import (
	"slices"

	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/flakehunt/internal/vary"
)

// Exemption keeps some sources away from a test and its subtests.
type Exemption struct {
	Package, Test string
	Without       vary.Sources
}

// exemptSources are those that a test does without.
func (p *packageHunt) exemptSources(test string) (sources vary.Sources) {
	for _, e := range p.hunt.options.Exemptions {
		if e.Package == p.info.Name && report.Within(test, e.Test) {
			sources = append(sources, e.Without...)
		}
	}
	return sources
}

// delayable drops the visits of the tests that do without delays. Those tests can then stay in every run.
func (p *packageHunt) delayable(visits []vary.Visit) []vary.Visit {
	return slices.DeleteFunc(slices.Clone(visits), func(v vary.Visit) bool { return p.exemptSources(v.Test).Has(vary.Schedule) })
}

// exemptFrom lists the tests that a run with these conditions must leave out.
func (p *packageHunt) exemptFrom(c vary.Conditions) (tests []string) {
	for _, e := range p.hunt.options.Exemptions {
		if e.Package == p.info.Name && slices.ContainsFunc(e.Without.Without(vary.Schedule), c.Uses) {
			tests = append(tests, e.Test)
		}
	}
	return tests
}
