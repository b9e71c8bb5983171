package books

import (
	"errors"
	"fmt"

	"github.com/snag/snag/props/scenario"
)

// A Report answers a step of the quota world. Its JSON form is the reply in the protocol.
type Report struct {
	// Decisions are what the scheduler did in this step, in order.
	Decisions []Decision `json:"decisions,omitempty"`
	// Tallies are figures from the scheduler's own books after the step, if it wants them checked.
	Tallies []Tally `json:"tallies,omitempty"`
}

// A Decision is one thing that a scheduler does with an ask.
type Decision struct {
	Action Action `json:"action"`
	Ask    int64  `json:"ask"`
	// Node goes with Start, Hold and Reserve.
	Node int64 `json:"node,omitempty"`
	// For goes with Preempt: the ask that is to get the room, or 0 for none in particular.
	For int64 `json:"for,omitempty"`
}

// An Action is a kind of decision.
type Action string

// The actions, which the methods of the same names describe.
const (
	Start     Action = "start"
	Hold      Action = "hold"
	Preempt   Action = "preempt"
	Reserve   Action = "reserve"
	Unreserve Action = "unreserve"
	Reject    Action = "reject"
)

// String gives the decision in words, such as "start ask 1 on node 2".
func (d Decision) String() string {
	text := fmt.Sprintf("%s ask %d", d.Action, d.Ask)
	if d.Node != 0 {
		text += fmt.Sprint(" on node ", d.Node)
	}
	if d.For != 0 {
		text += fmt.Sprint(" for ask ", d.For)
	}
	return text
}

// A Tally is what a scheduler counts for the asks that match all of Node, Queue, App and User that are set.
// A queue includes those below it. A figure that is nil is not checked.
type Tally struct {
	Node  int64  `json:"node,omitempty"`
	Queue string `json:"queue,omitempty"`
	App   int64  `json:"app,omitempty"`
	User  string `json:"user,omitempty"`

	// Used includes Exiting.
	Used    scenario.Amounts `json:"used,omitzero"`
	Exiting scenario.Amounts `json:"exiting,omitzero"`
	Waiting scenario.Amounts `json:"waiting,omitzero"`
	// Free is a node's size less Used.
	Free scenario.Amounts `json:"free,omitzero"`
}

// Start runs an ask that waits or is held.
func (b *Books) Start(ask *Ask, node *Node) {
	b.decide(Decision{Action: Start, Ask: ask.ID, Node: node.ID})
}

// Hold gives a member of a gang its room without running it, as a placeholder does.
func (b *Books) Hold(ask *Ask, node *Node) {
	b.decide(Decision{Action: Hold, Ask: ask.ID, Node: node.ID})
}

// Preempt takes a running or held ask away for a claimant, which may be nil. The victim is
// Exiting afterwards if Preemption.LateExit is set, and otherwise Ended.
func (b *Books) Preempt(victim, claimant *Ask) {
	d := Decision{Action: Preempt, Ask: victim.ID}
	if claimant != nil {
		d.For = claimant.ID
	}
	b.decide(d)
}

// Reserve keeps a node for an ask until the ask is placed or ends. It takes no room.
func (b *Books) Reserve(ask *Ask, node *Node) {
	b.decide(Decision{Action: Reserve, Ask: ask.ID, Node: node.ID})
}

// Unreserve gives up the ask's reservation, if it has one.
func (b *Books) Unreserve(ask *Ask) { b.decide(Decision{Action: Unreserve, Ask: ask.ID}) }

// Reject ends an ask that has not started, such as a member of a gang that has waited too long.
func (b *Books) Reject(ask *Ask) { b.decide(Decision{Action: Reject, Ask: ask.ID}) }

func (b *Books) decide(d Decision) {
	b.decisions = append(b.decisions, d)
	_ = b.Enter(d) // An impossible decision changes nothing, and the rules report it.
}

// TakeDecisions returns what the methods above have decided since it was last called.
// target.FromScheduler calls it, so a scheduler must not.
func (b *Books) TakeDecisions() []Decision {
	taken := b.decisions
	b.decisions = nil
	return taken
}

// Enter follows a decision that was made elsewhere, or says in a few words why it is impossible.
func (b *Books) Enter(d Decision) error {
	a, n := b.Ask(d.Ask), b.Node(d.Node)
	switch {
	case a == nil && d.Action == Unreserve:
		return nil
	case a == nil:
		return fmt.Errorf("%s of an ask that is not there", d.Action)
	case n == nil && (d.Action == Start || d.Action == Hold || d.Action == Reserve):
		return fmt.Errorf("%s on a node that is not there", d.Action)
	case d.Action == Hold && !a.Gang:
		return errors.New("hold of an ask that is in no gang")
	}
	unstarted := a.State == Waiting || a.State == Held
	switch {
	case d.Action == Start && unstarted:
		a.move(Running, n)
	case d.Action == Hold && a.State == Waiting:
		a.move(Held, n)
	case d.Action == Reserve && a.State == Waiting:
		a.Reserved = n
	case d.Action == Unreserve:
		a.Reserved = nil
	case d.Action == Reject && unstarted:
		b.endAll(func(other *Ask) bool { return other == a })
	case d.Action == Preempt && (a.State == Running || a.State == Held):
		a.Claimant = d.For
		a.move(Exiting, a.Node)
		b.endAll(func(other *Ask) bool { return other == a && !b.Preemption.LateExit })
	default:
		return fmt.Errorf("%s of an ask that is %s", d.Action, a.State)
	}
	return nil
}
