// Package plan is the reference reservation plan: it commits a cluster's future
// capacity to one-off and periodic reservations, as far as a [Policy] allows.
//
// Every verdict is the one that unbounded arithmetic gives. A request that
// fails changes nothing, and its error is either [ErrInvalid] or [ErrRejected].
// Times are milliseconds and ranges are half-open.
package plan

import (
	"errors"
	"fmt"
	"math"

	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/core/timeline"
)

// Config describes a plan. It has no defaults.
type Config struct {
	Capacity  resource.Vector
	Step      int64 // agents round durations up to it; admission ignores it
	MaxPeriod int64 // every period must divide it
	Policy    Policy

	// The remaining fields matter only to definitions.
	Agent         Agent
	Calculator    resource.Calculator
	MaxAllocation resource.Vector // the largest container; zero means any
}

// Policy decides which reservations a plan admits.
type Policy interface {
	// Validate reports a setting that is out of range.
	Validate() error
	// Admit returns nil to accept a proposal. It must refuse one that would
	// take the total load beyond int64, and must not change the loads.
	Admit(Proposal) error
	// UserLimit returns the most that one user may hold at an instant.
	UserLimit(capacity resource.Vector) resource.Vector
	// Retention returns how long after its end a reservation can still affect a verdict.
	Retention() int64
}

// Proposal is a reservation awaiting a verdict. The loads include neither it
// nor the version that it would replace.
type Proposal struct {
	ID       int64
	User     string
	Request  timeline.Timeline
	Capacity resource.Vector
	Total    *timeline.Load
	Own      *timeline.Load // the user's part of Total
}

// Plan is a set of reservations. It is not safe for concurrent use, even by
// readers alone.
type Plan struct {
	config     Config
	now        int64
	entries    map[int64]*entry
	total      timeline.Load
	users      map[string]*account
	spare      *account // empty, for the next new user
	pointCount pointCount
	// A plan that only admits needs neither index, so each is built on first use.
	bySpan, byHolding *index
}

// account is what one user holds.
type account struct {
	load         timeline.Load
	reservations int
}

// New returns an empty plan whose clock is at 0.
func New(config Config) (*Plan, error) {
	switch {
	case config.Capacity.HasNegative():
		return nil, fmt.Errorf("capacity %v is negative", config.Capacity)
	case config.MaxAllocation.HasNegative():
		return nil, fmt.Errorf("maximum allocation %v is negative", config.MaxAllocation)
	case config.Step < 1:
		return nil, fmt.Errorf("step is %d ms; it must be at least 1", config.Step)
	case config.MaxPeriod < 1:
		return nil, fmt.Errorf("maximum period is %d ms; it must be at least 1", config.MaxPeriod)
	case config.Policy == nil:
		return nil, errors.New("a plan needs a policy")
	}
	if err := config.Policy.Validate(); err != nil {
		return nil, err
	}
	return &Plan{config: config, entries: map[int64]*entry{}, users: map[string]*account{}}, nil
}

// Config returns the plan's settings, with its present capacity.
func (p *Plan) Config() Config { return p.config }

// Capacity returns the present capacity.
func (p *Plan) Capacity() resource.Vector { return p.config.Capacity }

// SetCapacity changes the capacity. It evicts nothing, so the plan may be left over it.
func (p *Plan) SetCapacity(capacity resource.Vector) error {
	if capacity.HasNegative() {
		return invalid("capacity %v is negative", capacity)
	}
	p.config.Capacity = capacity
	return nil
}

// Now returns the plan's clock.
func (p *Plan) Now() int64 { return p.now }

// Advance moves the clock, which stamps acceptances and bounds deadlines.
func (p *Plan) Advance(now int64) error {
	if now < p.now {
		return invalid("time cannot go back from %d to %d", p.now, now)
	}
	p.now = now
	return nil
}

// Add admits a reservation with a new id.
func (p *Plan) Add(r Reservation) error {
	if p.entries[r.ID] != nil {
		return invalid("reservation %d already exists", r.ID)
	}
	r.AcceptedAt = p.now
	return p.admit(&r, nil, p.config.Policy.Admit)
}

// Update replaces the reservation with r's id, judging r as though the old
// version were absent. The user may change.
func (p *Plan) Update(r Reservation) error {
	old := p.entries[r.ID]
	if old == nil {
		return unknown(r.ID)
	}
	r.AcceptedAt = p.now
	return p.admit(&r, old, p.config.Policy.Admit)
}

// Restore adds a reservation that was accepted before a restart. It keeps
// r.AcceptedAt and does not ask the policy.
func (p *Plan) Restore(r Reservation) error {
	if p.entries[r.ID] != nil {
		return invalid("reservation %d already exists", r.ID)
	}
	return p.admit(&r, nil, func(proposal Proposal) error {
		most := resource.Vector{Memory: math.MaxInt64, Vcores: math.MaxInt64}
		if excess, over := proposal.Total.Exceeds(proposal.Request, most); over {
			return fmt.Errorf("total load at %d: %w", excess.From, timeline.ErrOverflow)
		}
		return nil
	})
}

// Delete removes a reservation.
func (p *Plan) Delete(id int64) error {
	e := p.entries[id]
	if e == nil {
		return unknown(id)
	}
	p.remove(e)
	return nil
}

// admit stores r in place of old, which may be nil, if judge allows it.
func (p *Plan) admit(r *Reservation, old *entry, judge func(Proposal) error) error {
	e, err := newEntry(r, p.config.MaxPeriod)
	if err != nil {
		return err
	}
	if old != nil {
		p.remove(old)
	}
	owner := p.account(e.user)
	if err = p.pointCount.enter(&e, p.entries); err == nil {
		if err = judge(Proposal{e.id, e.user, e.held, p.config.Capacity, &p.total, &owner.load}); err == nil {
			p.insert(new(e), owner)
			return nil
		}
		p.pointCount.leave(&e)
		err = rejected(err)
	}
	if old != nil {
		p.reinstate(old)
	}
	return err
}

// account returns a user's account, or an empty one that insert has yet to file.
func (p *Plan) account(user string) *account {
	a := p.users[user]
	if a != nil {
		return a
	}
	if p.spare == nil {
		p.spare = new(account)
	}
	return p.spare
}

// insert files an entry that the census has already counted.
func (p *Plan) insert(e *entry, owner *account) {
	owner.reservations++
	if owner.reservations == 1 {
		p.users[e.user], p.spare = owner, nil
	}
	owner.load.Add(e.held)
	p.total.Add(e.held)
	p.entries[e.id] = e
	p.bySpan.insert(e)
	p.byHolding.insert(e)
}

func (p *Plan) remove(e *entry) {
	owner := p.users[e.user]
	owner.reservations--
	if owner.reservations == 0 {
		delete(p.users, e.user)
		p.spare = owner
	}
	owner.load.Remove(e.held)
	p.total.Remove(e.held)
	delete(p.entries, e.id)
	p.pointCount.leave(e)
	p.bySpan.remove(e)
	p.byHolding.remove(e)
}

// reinstate undoes remove.
func (p *Plan) reinstate(e *entry) {
	p.pointCount.count(e, 1)
	p.insert(e, p.account(e.user))
}
