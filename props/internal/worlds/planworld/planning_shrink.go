package planworld

import (
	"slices"

	"github.com/snag/snag/core/timeline"
	"github.com/snag/snag/props/internal/shrink"
	"github.com/snag/snag/props/scenario"
	"github.com/snag/snag/props/target"
)

// simplifyPlanning turns definitions into the reservations that they became,
// and tries those that must stay in plainer forms.
func simplifyPlanning(s *shrink.State) {
	best := s.Best()
	if !slices.ContainsFunc(best.Steps, func(step scenario.Step) bool { return isPlanning(&step) }) {
		return
	}
	reference, err := startReference(best.Setup)
	if err != nil {
		return
	}
	for i, step := range best.Steps {
		reply, _ := reference.Do(step)
		try := func(edit func(*scenario.Step)) bool { return s.Try(func(c *scenario.Scenario) { edit(&c.Steps[i]) }) }
		if step.Follow != nil {
			try(func(step *scenario.Step) { *step = scenario.Step{Replan: step.Follow} })
		}
		if definitionOf(&step) == nil || reply.Verdict == scenario.Accepted && try(func(step *scenario.Step) {
			placed := placementOf(definitionOf(step), reply)
			if step.Revise != nil {
				*step = scenario.Step{Update: placed}
			} else {
				*step = scenario.Step{Add: placed}
			}
		}) {
			continue
		}
		if step.Revise != nil && s.Try(func(c *scenario.Scenario) { makeOnlyVersion(c, i) }) {
			return // the steps have moved
		}
		if step.Reserve != nil && i > 0 && reply.Verdict == scenario.Accepted && s.Try(func(c *scenario.Scenario) { dropEarlierSteps(c, i, reply) }) {
			return
		}
		for k := len(definitionOf(&step).Stages) - 1; k >= 0; k-- {
			try(func(step *scenario.Step) { dropStageAndItsTime(definitionOf(step), k) })
		}
		for _, edit := range plainerDefinitions {
			s.Try(func(c *scenario.Scenario) { edit(c.Plan, definitionOf(&c.Steps[i])) })
		}
	}
}

// makeOnlyVersion turns the revise at i into a reserve, and drops the versions before it.
func makeOnlyVersion(c *scenario.Scenario, i int) {
	id := c.Steps[i].Revise.ID
	c.Steps[i] = scenario.Step{Reserve: c.Steps[i].Revise}
	earlier := slices.DeleteFunc(slices.Clone(c.Steps[:i]), func(other scenario.Step) bool {
		r, d := reservationOf(&other), definitionOf(&other)
		return r != nil && r.ID == id || d != nil && d.ID == id
	})
	c.Steps = append(earlier, c.Steps[i:]...)
}

// dropEarlierSteps drops the steps before the reserve at i, and narrows its range to where they had pushed it.
func dropEarlierSteps(c *scenario.Scenario, i int, reply target.Reply) {
	d := c.Steps[i].Reserve
	placed, _ := timeline.Add(placedLoad(d, reply), timeline.Timeline{}, d.Arrival, d.Deadline)
	changes := placed.Changes()
	if len(changes) > 0 {
		d.Arrival, d.Deadline, c.Steps = changes[0], changes[len(changes)-1], c.Steps[i:]
	}
}

func dropStageAndItsTime(d *scenario.Definition, k int) {
	if len(d.Stages) > max(1, k) {
		d.Deadline -= d.Stages[k].Duration
		d.Stages = slices.Delete(d.Stages, k, k+1)
	}
}

var plainerDefinitions = []func(*scenario.Plan, *scenario.Definition){
	func(_ *scenario.Plan, d *scenario.Definition) { d.User = users[0] },
	// Durations are what they round up to.
	func(p *scenario.Plan, d *scenario.Definition) {
		for i, s := range d.Stages {
			d.Stages[i].Duration = sum(max(0, s.Duration), (p.Step-max(0, s.Duration)%p.Step)%p.Step)
		}
		p.Step = 1
	},
	// A gang is one large container.
	func(_ *scenario.Plan, d *scenario.Definition) {
		for i, s := range d.Stages {
			if min(s.Gang, s.Memory+1, s.Vcores+1) > 0 {
				d.Stages[i] = scenario.Stage{
					Memory: product(s.Memory, s.Gang), Vcores: product(s.Vcores, s.Gang), Duration: s.Duration, Containers: s.Containers / s.Gang, Gang: 1,
				}
			}
		}
	},
	// One container runs from arrival to deadline.
	func(_ *scenario.Plan, d *scenario.Definition) {
		d.Interpreter, d.Stages = "all", []scenario.Stage{{Memory: 1, Duration: d.Deadline - d.Arrival, Containers: 1, Gang: 1}}
	},
	// It arrives in the first lap.
	func(_ *scenario.Plan, d *scenario.Definition) {
		if d.Period > 0 {
			laps := d.Arrival / d.Period * d.Period
			d.Arrival, d.Deadline = d.Arrival-laps, d.Deadline-laps
		}
	},
}
