package plan

import (
	"errors"
	"slices"

	"github.com/snag/snag/core/timeline"
)

// Agent turns a definition into intervals.
type Agent interface {
	// Place offers placements of a valid definition to [Request.Propose], and
	// returns nil once one is accepted. Otherwise it says why none was.
	Place(Request) error
}

// Request is a definition awaiting placement.
type Request struct {
	ID         int64
	User       string
	Definition Definition
	// Plan is for reading. It does not hold the version being replaced.
	Plan *Plan
}

// Propose asks the policy to admit intervals as the request's placement.
func (r Request) Propose(intervals []timeline.Interval) error {
	d := &r.Definition
	return r.Plan.Add(Reservation{
		ID: r.ID, User: r.User, Intervals: intervals, Period: d.Period, Start: d.Arrival, End: d.Deadline, Definition: d,
		Gang: slices.ContainsFunc(d.Stages, func(s Stage) bool { return s.Gang > 1 }),
	})
}

// Submit has the agent place a definition under a new id. Submitting an equal
// definition under that id again succeeds and does nothing.
func (p *Plan) Submit(id int64, user string, d Definition) error {
	if err := p.checkSubmission(id, user, &d); err != nil {
		return err
	}
	e := p.entries[id]
	if e != nil {
		if d.equal(e.definition) {
			return nil
		}
		return invalid("reservation %d already exists, with a different definition", id)
	}
	return p.place(id, user, d)
}

// Revise has the agent place a definition instead of an existing reservation,
// as though the old version were absent.
func (p *Plan) Revise(id int64, user string, d Definition) error {
	old := p.entries[id]
	if old == nil {
		return unknown(id)
	}
	if err := p.checkSubmission(id, user, &d); err != nil {
		return err
	}
	p.remove(old)
	err := p.place(id, user, d)
	if err != nil {
		p.reinstate(old)
	}
	return err
}

func (p *Plan) checkSubmission(id int64, user string, d *Definition) error {
	switch {
	case p.config.Agent == nil:
		return invalid("the plan has no agent")
	case user == "":
		return invalid("reservation %d has no user", id)
	}
	return p.Validate(*d)
}

// Validate reports what is wrong with a definition, whatever the plan holds.
func (p *Plan) Validate(d Definition) error { return d.validate(&p.config, p.now) }

func (p *Plan) place(id int64, user string, d Definition) error {
	err := p.config.Agent.Place(Request{id, user, d, p})
	if err == nil || errors.Is(err, ErrInvalid) || errors.Is(err, ErrRejected) {
		return err
	}
	return rejected(err)
}
