package target

import (
	"errors"
	"fmt"

	"github.com/snag/snag/props/scenario"
)

// A Plan is a reservation plan written in Go. docs/reservations.md gives the right answers.
type Plan interface {
	Add(scenario.Reservation) scenario.Verdict
	Update(scenario.Reservation) scenario.Verdict
	Delete(id int64) scenario.Verdict
	// Load returns the total that is committed at an instant.
	Load(at int64) scenario.Resource
}

// FromPlan returns a target that calls newPlan for each scenario.
// Set fields of its Capabilities to keep out what the plan does not handle.
func FromPlan[P Plan](newPlan func(scenario.Plan) P) Target {
	var zero P
	capabilities := Capabilities{Name: fmt.Sprintf("%T", zero), Supports: []string{"plan"}}
	return New(capabilities, func(setup scenario.Setup) (Player, error) {
		if setup.Plan == nil {
			return nil, fmt.Errorf("the %s world: %w", setup.World(), errors.ErrUnsupported)
		}
		return planPlayer{newPlan(*setup.Plan)}, nil
	})
}

type planPlayer struct{ plan Plan }

func (p planPlayer) Do(step scenario.Step) (Reply, error) {
	switch {
	case step.Add != nil:
		return Reply{Verdict: p.plan.Add(own(*step.Add))}, nil
	case step.Update != nil:
		return Reply{Verdict: p.plan.Update(own(*step.Update))}, nil
	case step.Delete != nil:
		return Reply{Verdict: p.plan.Delete(step.Delete.ID)}, nil
	case step.Load != nil:
		return Reply{Resource: new(p.plan.Load(step.Load.At))}, nil
	}
	return Reply{}, fmt.Errorf("the %s step: %w", step.Kind(), errors.ErrUnsupported)
}

// own returns a copy that the plan may keep, sort or change, with its span filled in.
func own(r scenario.Reservation) scenario.Reservation {
	start, end := r.Span()
	r.Start, r.End, r.Intervals = &start, &end, append([]scenario.Interval(nil), r.Intervals...)
	return r
}
