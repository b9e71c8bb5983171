// Package quotaworld assembles the quota world from the reference, generator and rules
// in the folders below, and adds its features, shrinking and drawing.
package quotaworld

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/snag/snag/props/books"
	"github.com/snag/snag/props/internal/rule"
	"github.com/snag/snag/props/internal/shrink"
	"github.com/snag/snag/props/internal/world"
	"github.com/snag/snag/props/internal/worlds/quotaworld/reference"
	"github.com/snag/snag/props/internal/worlds/quotaworld/rules"
	"github.com/snag/snag/props/internal/worlds/quotaworld/workload"
	"github.com/snag/snag/props/scenario"
	"github.com/snag/snag/props/target"
)

// World is the quota world.
var World = &world.World{
	Name: "quota", Reference: startReference, Generate: workload.Generate, Rules: rules.All(),
	Situations: situations, Observe: observe, Vacuous: vacuous, Admits: admits, Traits: traits,
	Want: want, Answers: answers, Summary: summary, Draw: draw,
	Shrinking: shrink.Space{Passes: passes, Weight: weight},
}

func startReference(setup scenario.Setup) (target.Player, error) {
	session, _ := target.FromScheduler(reference.New).Open(context.Background()) // local, so it cannot fail
	return session, session.Start(setup)
}

var actions = []books.Action{books.Start, books.Hold, books.Preempt, books.Reserve, books.Unreserve, books.Reject}

func answers(_ scenario.Step, reply target.Reply) error {
	if reply.Cluster != nil {
		return errors.New(`the reply is that of another world; expected the likes of {"decisions":[{"action":"start","ask":1,"node":1}]}, or {}`)
	}
	for _, d := range rules.Decisions(reply.Report) {
		if !slices.Contains(actions, d.Action) {
			return fmt.Errorf("a decision has the action %q; expected one of %v", d.Action, actions)
		}
	}
	return nil
}

func summary(_ scenario.Step, reply target.Reply) string {
	const most = 6
	var parts []string
	for _, d := range rules.Decisions(reply.Report) {
		parts = append(parts, d.String())
	}
	if len(parts) > most {
		parts = append(parts[:most], fmt.Sprint("and ", len(parts)-most, " more"))
	}
	return cmp.Or(strings.Join(parts, ", "), "ok")
}

// A moment is one step, and the books as it leaves them.
type moment struct {
	*books.Books
	index int
	step  scenario.Step
	// before counts the asks that each state had before the step.
	before map[books.State]int
	// decided lists the asks of each action.
	decided map[books.Action][]*books.Ask
}

// replay visits the moments of a run. It passes over impossible decisions, which the rules report.
func replay(run *rule.Run, visit func(*moment)) {
	m := &moment{Books: books.New(*run.Scenario.Quota), before: map[books.State]int{}, decided: map[books.Action][]*books.Ask{}}
	for i, reply := range run.Replies {
		m.index, m.step = i, run.Scenario.Steps[i]
		clear(m.decided)
		m.before = m.states()
		m.Follow(m.step)
		for _, d := range rules.Decisions(reply.Report) {
			ask := m.Ask(d.Ask)
			if m.Enter(d) == nil && ask != nil {
				m.decided[d.Action] = append(m.decided[d.Action], ask)
			}
		}
		visit(m)
	}
}

func (m *moment) states() map[books.State]int {
	counts := map[books.State]int{}
	for _, ask := range m.Asks() {
		counts[ask.State]++
	}
	return counts
}

// want gives counts and amounts alone: which ask goes where depends on ties.
func want(run *rule.Run, index int) scenario.Want {
	stated := run.Scenario.Steps[index].Want
	got := scenario.Want{Queue: stated.Queue, App: stated.App}
	replay(run, func(m *moment) {
		if m.index != index {
			return
		}
		inScope := func(asks []*books.Ask) []*books.Ask {
			return slices.DeleteFunc(asks, func(ask *books.Ask) bool {
				return stated.App != 0 && ask.App != stated.App || stated.Queue != "" && !m.Queue(stated.Queue).Contains(ask.Queue)
			})
		}
		running, waiting := inScope(m.Asks(books.Running, books.Exiting)), inScope(m.Asks(books.Waiting, books.Held))
		var used scenario.Amounts
		for _, ask := range running {
			used = used.Add(ask.Size)
		}
		pending := len(waiting)
		reserved := len(slices.DeleteFunc(waiting, func(ask *books.Ask) bool { return ask.Reserved == nil }))
		usual := m.step.Schedule != nil
		for _, field := range []struct {
			got    **int64
			value  int64
			wanted bool
		}{
			{&got.Running, int64(len(running)), usual || stated.Running != nil},
			{&got.Killed, int64(len(inScope(m.decided[books.Preempt]))), usual || stated.Killed != nil},
			{&got.Pending, int64(pending), stated.Pending != nil},
			{&got.Reserved, int64(reserved), stated.Reserved != nil},
			{&got.Memory, used.Of("memory"), stated.Memory != nil},
			{&got.Vcores, used.Of("vcores"), stated.Vcores != nil},
		} {
			if field.wanted {
				*field.got = &field.value
			}
		}
	})
	return got
}
