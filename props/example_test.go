package props_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/leanovate/gopter"
	"github.com/leanovate/gopter/prop"

	"github.com/snag/snag/props"
	"github.com/snag/snag/props/scenario"
	"github.com/snag/snag/props/target"
)

// listPlan is a small plan of one-off reservations. Yours goes in its place.
type listPlan struct {
	capacity scenario.Resource
	held     map[int64]scenario.Reservation
}

func newListPlan(setup scenario.Plan) *listPlan {
	return &listPlan{setup.Capacity, map[int64]scenario.Reservation{}}
}

func (p *listPlan) Load(at int64) (total scenario.Resource) {
	for _, r := range p.held {
		for _, in := range r.Intervals {
			if in.From <= at && at < in.To {
				total = scenario.Resource{Memory: total.Memory + in.Memory, Vcores: total.Vcores + in.Vcores}
			}
		}
	}
	return total
}

// try stores a reservation and reports whether the plan is still within capacity.
func (p *listPlan) try(r scenario.Reservation) bool {
	p.held[r.ID] = r
	for _, other := range p.held {
		for _, in := range other.Intervals {
			load := p.Load(in.From)
			if load.Memory > p.capacity.Memory || load.Vcores > p.capacity.Vcores {
				return false
			}
		}
	}
	return true
}

func (p *listPlan) Add(r scenario.Reservation) scenario.Verdict {
	if _, exists := p.held[r.ID]; exists {
		return scenario.Invalid
	}
	if !p.try(r) {
		delete(p.held, r.ID)
		return scenario.Rejected
	}
	return scenario.Accepted
}

func (p *listPlan) Update(r scenario.Reservation) scenario.Verdict {
	old, exists := p.held[r.ID]
	if !exists {
		return scenario.Invalid
	}
	if !p.try(r) {
		p.held[r.ID] = old
		return scenario.Rejected
	}
	return scenario.Accepted
}

func (p *listPlan) Delete(id int64) scenario.Verdict {
	if _, exists := p.held[id]; !exists {
		return scenario.Invalid
	}
	delete(p.held, id)
	return scenario.Accepted
}

// narrowed says what listPlan handles, so that it is asked nothing else.
func narrowed(t target.Target) target.Target {
	t.Policies = []string{scenario.NoOverCommit}
	t.OneOffOnly, t.WellFormedOnly = true, true
	t.MaxMemory, t.MaxVcores = 1<<40, 1<<40
	return t
}

var listTarget = narrowed(target.FromPlan(newListPlan))

// These three are all that a package needs.
func TestListPlan(t *testing.T)     { props.Check(t, listTarget, props.Cases(100)) }
func TestListPlanPins(t *testing.T) { props.Replay(t, listTarget, "testdata/regressions") }
func FuzzListPlan(f *testing.F)     { props.Fuzz(f, listTarget) }

// forgetfulPlan has a bug: a refused update loses the reservation.
type forgetfulPlan struct{ *listPlan }

func (p forgetfulPlan) Update(r scenario.Reservation) scenario.Verdict {
	if p.Delete(r.ID) == scenario.Invalid {
		return scenario.Invalid
	}
	return p.Add(r)
}

var forgetfulTarget = narrowed(target.FromPlan(func(setup scenario.Plan) forgetfulPlan { return forgetfulPlan{newListPlan(setup)} }))

// In a test, props.Check does this search and reports through t.
func Example() {
	scenarios, holds := props.Rapid(forgetfulTarget.Capabilities), props.Property(forgetfulTarget)
	for seed := range 1000 {
		if err := holds(scenarios.Example(seed)); err != nil {
			report, _, _ := strings.Cut(err.Error(), "\nTo keep this")
			fmt.Print(report)
			break
		}
	}
	// Output:
	// a refusal changed the plan (on update)
	//
	// # Rule refusal-changes-nothing: a refusal changed the plan (on update).
	// # At step 2: update of reservation 1 was refused, yet the load at time 0 went from 1 MB and 0 vcores to 0 MB
	// # and 0 vcores
	// # Values that matter: capacity.memory; step 1: intervals.1.memory.
	// version: 1
	// plan:
	//   capacity: {memory: 1, vcores: 0}
	//   step: 1
	//   max_period: 1
	//   policy: {name: no-overcommit}
	// steps:
	//   - add: {id: 1, user: a, intervals: [{from: 0, to: 1, memory: 1, vcores: 0}]}
	//     want: accepted
	//   - update: {id: 1, user: a, intervals: [{from: 0, to: 1, memory: 2, vcores: 0}]}
	//     want: rejected
}

func ExampleGopter() {
	holds := props.Property(forgetfulTarget)
	property := prop.ForAll(func(s scenario.Scenario) string {
		if err := holds(s); err != nil {
			return err.Error() // gopter prints this as the failure's label
		}
		return ""
	}, props.Gopter(forgetfulTarget.Capabilities))

	result := property.Check(gopter.DefaultTestParametersWithSeed(1))
	title, _, _ := strings.Cut(result.Labels[0], "\n")
	fmt.Println(result.Status, "in", len(result.Args[0].Arg.(scenario.Scenario).Steps), "steps:", title)
	// Output: FAILED in 2 steps: a refusal changed the plan (on update)
}
