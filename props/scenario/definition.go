package scenario

import "encoding/json"

// The names of the agents.
const (
	AlignedThenGreedy = "aligned-then-greedy"
	Greedy            = "greedy"
	Aligned           = "aligned"
)

// An Agent places the definitions of reserve and revise steps.
type Agent struct {
	Name string `json:"name" snag:"oneof=greedy|aligned|aligned-then-greedy,short"`
	// Latest favours the deadline rather than the arrival.
	Latest bool `json:"latest"`
	// Smoothness is about how many batches of gangs the aligned agent puts in a slot.
	Smoothness int64 `json:"smoothness" snag:"min=1,default=10"`
}

// A Definition says what a job needs, and leaves it to the agent to say when.
type Definition struct {
	ID       int64  `json:"id" snag:"id"`
	User     string `json:"user" snag:"optional"`
	Arrival  int64  `json:"arrival" snag:"instant"`
	Deadline int64  `json:"deadline" snag:"instant"`
	// Period is 0 for a one-off.
	Period int64 `json:"period" snag:"duration,optional"`
	// Interpreter says which stages run, and in what order.
	Interpreter string  `json:"interpreter" snag:"oneof=all|any|order|order-no-gap,default=all"`
	Stages      []Stage `json:"stages" snag:"keep"`
	// Name and Priority only tell one definition from another.
	Name     string `json:"name" snag:"optional"`
	Priority int64  `json:"priority" snag:"optional"`
}

// MarshalJSON writes no stages as an empty list.
func (d Definition) MarshalJSON() ([]byte, error) {
	if d.Stages == nil {
		d.Stages = []Stage{}
	}
	type plain Definition
	return json.Marshal(plain(d))
}

// A Stage asks for containers of one size, in gangs that run simultaneously.
type Stage struct {
	Memory     int64 `json:"memory" snag:"memory"`
	Vcores     int64 `json:"vcores" snag:"vcores"`
	Duration   int64 `json:"duration" snag:"duration"`
	Containers int64 `json:"containers" snag:"default=1"`
	// Gang is how many containers must start together.
	Gang int64 `json:"gang" snag:"default=1"`
}

// A Replan moves the plan's clock to At, and evicts what is over capacity in the window from then.
type Replan struct {
	At     int64 `json:"at" snag:"instant"`
	Window int64 `json:"window" snag:"duration,min=0,default=1h"`
}

// A Listing asks for the reservations that start at or before To and end after From.
type Listing struct {
	From int64 `json:"from" snag:"instant"`
	To   int64 `json:"to" snag:"instant"`
	// User is empty for all users.
	User string `json:"user" snag:"optional"`
}

// A Holding asks what one reservation holds at an instant.
type Holding struct {
	ID int64 `json:"id" snag:"id"`
	At int64 `json:"at" snag:"instant"`
}
