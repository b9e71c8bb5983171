// Package target describes what Snag checks: anything that answers the steps of a scenario.
//
// FromPlan makes a target of a reservation plan written in Go, FromScheduler of a scheduler, and New of anything else.
package target

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/snag/snag/props/books"
	"github.com/snag/snag/props/scenario"
)

// A Target is an implementation under test.
type Target struct {
	Capabilities
	// Open returns a session for one goroutine. Several are open at once.
	Open func(context.Context) (Session, error)
}

// A Session plays one scenario after another.
//
// A *Failure from Start or Do is a finding, and so is a panic; the session
// must then be able to Start again. An error wrapping errors.ErrUnsupported
// skips the scenario. Any other error means that the target is unusable.
type Session interface {
	// Start forgets everything and begins a scenario.
	Start(scenario.Setup) error
	Player
	Close() error
}

// A Player answers the steps of one scenario. It must not change what a step points to.
type Player interface {
	Do(scenario.Step) (Reply, error)
}

// A Reply is the answer to a step. Its JSON form is the reply in the protocol.
type Reply struct {
	// Verdict answers a request for a change.
	Verdict scenario.Verdict `json:"verdict,omitempty"`
	// Reason is free text. It is shown, and never compared.
	Reason string `json:"reason,omitempty"`
	// Code names the reason for programs, in the target's own terms. It is never shown.
	Code string `json:"code,omitempty"`
	// Why may stand in for Reason. Its text is only built when it is shown, which keeps a search fast.
	Why error `json:"-"`
	// Resource answers a load or held step.
	*scenario.Resource
	// Planning adds to the verdict on a reserve, revise, replan, follow, archive or list step.
	*Planning
	// Cluster answers a step of the capacity or fair world, other than order.
	*Cluster
	// Report answers a step of the quota world. Nil means that nothing was decided.
	*books.Report
	// Order answers an order step: the sign of comparing entry i with entry j.
	Order [][]int `json:"order,omitempty"`
}

// Explain returns Reason, or else the text of Why.
func (r Reply) Explain() string {
	if r.Reason == "" && r.Why != nil {
		return r.Why.Error()
	}
	return r.Reason
}

// MarshalJSON writes Why as the reason.
func (r Reply) MarshalJSON() ([]byte, error) {
	r.Reason = r.Explain()
	type plain Reply
	return json.Marshal(plain(r))
}

// A Failure is a step that got no proper answer.
type Failure struct {
	Kind FailureKind
	// Detail says what was seen, such as the end of the target's stderr.
	Detail string
}

// A FailureKind says why there was no answer.
type FailureKind string

// The kinds of failure.
const (
	Hang      FailureKind = "hang"            // no reply in time
	Crash     FailureKind = "crash"           // an exit or a panic
	Malformed FailureKind = "malformed-reply" // a reply that does not answer the request
	Errored   FailureKind = "error"           // the target itself reported an error
)

func (f *Failure) Error() string { return string(f.Kind) + ": " + f.Detail }

// New returns a target that runs in this process, calling start for each scenario.
func New(capabilities Capabilities, start func(scenario.Setup) (Player, error)) Target {
	return Target{capabilities, func(context.Context) (Session, error) { return &local{start: start}, nil }}
}

type local struct {
	start  func(scenario.Setup) (Player, error)
	player Player
}

func (l *local) Start(setup scenario.Setup) (err error) {
	if l.player, err = l.start(setup); err != nil {
		l.player = nil
	}
	return err
}

func (l *local) Do(step scenario.Step) (Reply, error) {
	if l.player == nil {
		return Reply{}, errors.New("no scenario has been started")
	}
	return l.player.Do(step)
}

// Player returns the player of the present scenario, which may be able to do more than a Session.
func (l *local) Player() Player { return l.player }

func (l *local) Close() error { return nil }
