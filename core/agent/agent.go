// Package agent places definitions in a plan.
//
// Agents take the stages one by one, from the favoured end, and never go back.
// They round durations up to the plan's step and count gangs by its
// calculator. They see what is available but not the average quota, so the
// policy may still refuse what they find.
package agent

import (
	"errors"

	"github.com/snag/snag/core/plan"
)

// Default returns YARN's default agent: [Aligned], then [Greedy], both favouring early times.
func Default() plan.Agent { return FirstOf{Aligned{}, Greedy{}} }

// FirstOf tries each agent in turn.
type FirstOf []plan.Agent

// Place returns nil as soon as one agent does, and otherwise the last one's error.
func (agents FirstOf) Place(r plan.Request) error {
	err := errNoAgents
	for _, a := range agents {
		if err = a.Place(r); err == nil {
			break
		}
	}
	return err
}

var errNoAgents = errors.New("there is no agent to try")
