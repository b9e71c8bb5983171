// Package scenario holds the one value that generators, targets, rules and
// regressions share, and reads and writes its file.
//
// Times are milliseconds and memory is MB. The JSON form of a Setup or a Step
// is its request in the protocol. docs/scenarios.md describes the file.
package scenario

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/snag/snag/props/internal/schema"
)

// A Scenario is a starting point and the steps played from it.
type Scenario struct {
	// Comment is the text at the head of the file, without its # marks.
	Comment string
	Setup
	// Breaks is set in the file of a finding. Targets do not see it.
	Breaks *Breach `json:"breaks,omitempty"`
	Steps  []Step  `json:"steps" snag:"keep"`
}

// A Breach records how a scenario failed when it was pinned, so that a later failure can be compared with it.
type Breach struct {
	Rule string `json:"rule"`
	// Kind is one of the ways in which the rule can be broken.
	Kind string `json:"kind"`
	// Also names the other rules that the scenario broke.
	Also []string `json:"also,omitempty"`
}

// A Setup is where a scenario starts. Exactly one field is set, and its key names the world.
type Setup struct {
	Plan     *Plan     `json:"plan,omitempty"`
	Capacity *Capacity `json:"capacity,omitempty"`
	Fair     *Fair     `json:"fair,omitempty"`
	Quota    *Quota    `json:"quota,omitempty"`
}

// A Step is one request. Exactly one of its pointers is set, and that one's key is its kind.
//
// The world tag lists the worlds that have the step. A target is sent a step
// tagged optin only if it asks for that kind by name.
type Step struct {
	Add         *Reservation `json:"add,omitempty" world:"plan"`
	Update      *Reservation `json:"update,omitempty" world:"plan"`
	Delete      *Ref         `json:"delete,omitempty" world:"plan"`
	Load        *Instant     `json:"load,omitempty" world:"plan"`
	SetCapacity *Resource    `json:"set_capacity,omitempty" world:"plan" optin:"true"`
	Reserve     *Definition  `json:"reserve,omitempty" world:"plan" optin:"true"`
	Revise      *Definition  `json:"revise,omitempty" world:"plan" optin:"true"`
	Replan      *Replan      `json:"replan,omitempty" world:"plan" optin:"true"`
	Follow      *Replan      `json:"follow,omitempty" world:"plan" optin:"true"`
	Archive     *Instant     `json:"archive,omitempty" world:"plan" optin:"true"`
	List        *Listing     `json:"list,omitempty" world:"plan" optin:"true"`
	Held        *Holding     `json:"held,omitempty" world:"plan" optin:"true"`

	Join      *Node     `json:"join,omitempty" world:"capacity,fair"`
	Leave     *NodeRef  `json:"leave,omitempty" world:"capacity,fair,quota"`
	Submit    *App      `json:"submit,omitempty" world:"capacity,fair"`
	Ask       *Ask      `json:"ask,omitempty" world:"capacity,fair"`
	Heartbeat *NodeRef  `json:"heartbeat,omitempty" world:"capacity,fair"`
	Finish    *Finish   `json:"finish,omitempty" world:"capacity,fair"`
	Stop      *AppRef   `json:"stop,omitempty" world:"capacity,fair,quota"`
	Advance   *Advance  `json:"advance,omitempty" world:"capacity,fair,quota"`
	Monitor   *struct{} `json:"monitor,omitempty" world:"capacity,fair"`
	Round     *Round    `json:"round,omitempty" world:"capacity"`
	Order     *Order    `json:"order,omitempty" world:"capacity,fair"`

	Reconfigure *Reconfigure `json:"reconfigure,omitempty" world:"capacity,fair,quota" optin:"true"`
	// Schedule lets the target start what it likes, on nodes of its own choice.
	Schedule *struct{} `json:"schedule,omitempty" world:"capacity,fair,quota"`

	SetNode *NodeSpec `json:"set_node,omitempty" world:"quota"`
	Request *Request  `json:"request,omitempty" world:"quota"`
	// Withdraw ends an ask, whether it waits, runs or is a victim.
	Withdraw *AskRef `json:"withdraw,omitempty" world:"quota"`
	Resize   *Resize `json:"resize,omitempty" world:"quota"`
	// Exit ends every victim that still holds its room.
	Exit *struct{} `json:"exit,omitempty" world:"quota"`

	// Want is what the answer must be. Targets do not see it.
	Want Want `json:"-" snag:"key=want,optional"`
	// Line is where the step stands in its file, or 0.
	Line int `json:"-" snag:"line"`
}

// A Want states parts of an answer. What it leaves out may be anything.
type Want struct {
	Verdict Verdict `json:"verdict,omitempty" snag:"oneof=accepted|rejected|invalid,optional,short"`
	Memory  *int64  `json:"memory,omitempty" snag:"memory"`
	Vcores  *int64  `json:"vcores,omitempty" snag:"vcores"`

	// Intervals is what a definition is given: folded onto its period, merged and in order.
	Intervals []Interval `json:"intervals,omitempty"`
	// Listed, Evicted and Archived are ids, in ascending order.
	Listed   *[]int64 `json:"listed,omitempty" snag:"id"`
	Evicted  *[]int64 `json:"evicted,omitempty" snag:"id"`
	Archived *[]int64 `json:"archived,omitempty" snag:"id"`

	// Queue or App narrows the counts below to one queue, with those under it, or to one app.
	// Memory and Vcores are then what its running containers use.
	Queue string `json:"queue,omitempty" snag:"optional"`
	App   int64  `json:"app,omitempty" snag:"id,optional"`
	// Running, Reserved and Pending count a cluster's containers after the step.
	Running  *int64 `json:"running,omitempty"`
	Reserved *int64 `json:"reserved,omitempty"`
	Pending  *int64 `json:"pending,omitempty"`
	// Warned and Killed count those that a monitor or round step preempts.
	Warned *int64 `json:"warned,omitempty"`
	Killed *int64 `json:"killed,omitempty"`
}

// A Verdict is the answer to a request for a change.
type Verdict string

// The verdicts.
const (
	Accepted Verdict = "accepted" // the change was made
	Rejected Verdict = "rejected" // it would break a limit
	Invalid  Verdict = "invalid"  // the request makes no sense, whatever the limits
)

// A Resource is an amount of memory, in MB, and of vcores.
type Resource struct {
	Memory int64 `json:"memory" snag:"memory"`
	Vcores int64 `json:"vcores" snag:"vcores"`
}

// World returns the key of the field that is set, such as "plan".
func (s Setup) World() string {
	set := worlds.setIn(reflect.ValueOf(&s).Elem())
	if set != nil {
		return set.key
	}
	return ""
}

// Kind returns the key of the request, such as "add".
func (s Step) Kind() string {
	set := kinds.setIn(reflect.ValueOf(&s).Elem())
	if set != nil {
		return set.key
	}
	return ""
}

// Filled returns a copy of a scheduler's setup as the protocol sends it: with root, and nothing left out or inherited.
func (s Setup) Filled() Setup {
	s = schema.Clone(s)
	switch {
	case s.Capacity != nil:
		*s.Capacity = s.Capacity.filled()
	case s.Fair != nil:
		*s.Fair = s.Fair.filled()
	case s.Quota != nil:
		*s.Quota = s.Quota.filled()
	}
	return s
}

// Filled returns a copy of the step in which the queues of a reconfigure step are as in a filled setup.
func (s Step) Filled() Step {
	s = schema.Clone(s)
	if s.Reconfigure != nil {
		*s.Reconfigure = s.Reconfigure.filled()
	}
	return s
}

// Clone returns a copy that shares no memory with the scenario.
func (s Scenario) Clone() Scenario { return schema.Clone(s) }

// A choice is one of the pointers of a Setup or a Step.
type choice struct {
	key    string
	index  int
	worlds []string
}

type choices []choice

var (
	worlds = choicesOf(reflect.TypeFor[Setup]())
	kinds  = choicesOf(reflect.TypeFor[Step]())
)

func choicesOf(t reflect.Type) (all choices) {
	for field := range t.Fields() {
		if field.Type.Kind() == reflect.Pointer {
			key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			all = append(all, choice{key, field.Index[0], strings.Split(field.Tag.Get("world"), ",")})
		}
	}
	return all
}

func (all choices) setIn(v reflect.Value) *choice {
	for i := range all {
		if !v.Field(all[i].index).IsNil() {
			return &all[i]
		}
	}
	return nil
}

// checkOne requires exactly one pointer to be set, and that one to exist in the world, if one is named.
func (all choices) checkOne(v reflect.Value, world string) error {
	var set, allowed []string
	for _, c := range all {
		if !v.Field(c.index).IsNil() {
			set = append(set, c.key)
		}
		if world == "" || slices.Contains(c.worlds, world) {
			allowed = append(allowed, c.key)
		}
	}
	switch {
	case len(set) == 0:
		return errors.New("expected " + schema.Either(allowed) + ", and none is here")
	case len(set) > 1:
		return fmt.Errorf("%s and %s are both here; expected only one", set[0], set[1])
	case !slices.Contains(allowed, set[0]):
		return fmt.Errorf("the %s world has no %q; expected %s", world, set[0], schema.Either(allowed))
	}
	return nil
}
