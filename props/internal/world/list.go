package world

import (
	"fmt"
	"slices"
	"strings"

	"github.com/snag/snag/props/internal/schema"
	"github.com/snag/snag/props/scenario"
	"github.com/snag/snag/props/target"
)

// A List is the worlds that a check may use, the default first.
type List []*World

// Names lists the worlds' names.
func (l List) Names() []string {
	names := make([]string, len(l))
	for i, w := range l {
		names[i] = w.Name
	}
	return names
}

// Named finds a world.
func (l List) Named(name string) (*World, error) {
	for _, w := range l {
		if strings.EqualFold(w.Name, name) {
			return w, nil
		}
	}
	return nil, fmt.Errorf("unknown world %q; expected %s", name, schema.Either(l.Names()))
}

// UnknownNames describes each world, step, policy and feature in the capabilities that does not exist.
func (l List) UnknownNames(c target.Capabilities) (problems []string) {
	for _, list := range []struct {
		noun         string
		names, known []string
	}{
		{"world", c.Supports, l.Names()},
		{"step", c.Steps, allSteps},
		{"feature", featureNames(c.Features), featureNames(target.AllFeatures())},
		{"policy", c.Policies, []string{scenario.NoOverCommit, scenario.CapacityOverTime}},
	} {
		for _, name := range list.names {
			if !slices.Contains(list.known, name) {
				problems = append(problems, fmt.Sprintf("unknown %s %q; expected %s", list.noun, name, schema.Either(list.known)))
			}
		}
	}
	return problems
}

func featureNames(features []target.Feature) (names []string) {
	for _, f := range features {
		names = append(names, string(f))
	}
	return names
}
