package quotaworld

import (
	"fmt"
	"slices"

	"github.com/snag/snag/props/books"
	"github.com/snag/snag/props/internal/rule"
	"github.com/snag/snag/props/target"
)

const (
	askRan        = "ask ran"
	askWaited     = "ask left waiting"
	askPreempted  = "ask preempted"
	victimExited  = "victim exited late"
	gangStarted   = "gang started"
	gangWaited    = "gang left waiting"
	namedRan      = "ask for a named resource ran"
	pinnedRan     = "pinned ask ran"
	askWithdrawn  = "waiting ask withdrawn"
	nodeLost      = "node lost with its asks"
	overcommitted = "node left overcommitted by a resize"
	reconfigured  = "configuration changed with asks running"
)

var situations = []string{askRan, askWaited, askPreempted, victimExited, gangStarted, gangWaited, namedRan, pinnedRan, askWithdrawn, nodeLost, overcommitted, reconfigured}

func observe(run *rule.Run, reach func(string)) {
	note := func(situation string, holds bool) {
		if holds {
			reach(situation)
		}
	}
	replay(run, func(m *moment) {
		for _, ask := range m.decided[books.Start] {
			reach(askRan)
			note(gangStarted, ask.Gang)
			note(namedRan, slices.ContainsFunc(ask.Size, isNamed))
			note(pinnedRan, ask.PinnedTo != 0)
		}
		note(askPreempted, len(m.decided[books.Preempt]) > 0)
		switch step := m.step; {
		case step.Schedule != nil:
			for _, ask := range m.Asks(books.Waiting) {
				reach(askWaited)
				note(gangWaited, ask.Gang)
			}
		case step.Exit != nil:
			note(victimExited, m.before[books.Exiting] > 0)
		case step.Withdraw != nil:
			note(askWithdrawn, m.states()[books.Waiting] < m.before[books.Waiting])
		case step.Leave != nil:
			note(nodeLost, m.states()[books.Running] < m.before[books.Running])
		case step.SetNode != nil || step.Resize != nil:
			note(overcommitted, slices.ContainsFunc(m.Nodes, func(n *books.Node) bool { return !n.Used.Fits(n.Size) }))
		case step.Reconfigure != nil:
			note(reconfigured, m.before[books.Running] > 0)
		}
	})
}

func vacuous(c target.Capabilities, reached map[string]int) error {
	if reached[askRan] > 0 {
		return nil
	}
	return fmt.Errorf("no ask ever ran on %s, so most rules had nothing to judge; check that it takes set_node, request and schedule, "+
		"that it answers schedule with its decisions, and that there are enough cases", c.Name)
}
