// Package preempt is the capacity scheduler's proportional preemption policy:
// a snapshot of the queues goes in, and the containers to take come out.
package preempt

import (
	"fmt"
	"maps"

	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/internal/sched/scale"
	"github.com/snag/snag/internal/sched/seam"
)

// Config holds the policy's settings. Percentages run from 0 to 100.
type Config struct {
	Wait        int64   // ms from warning a container to killing it
	PerRound    float64 // percent of the cluster that one round may take
	DeadZone    float64 // percent above its guarantee that a queue may use unharmed
	Termination float64 // percent of a queue's surplus that one round takes
	ObserveOnly bool    // compute, but take nothing
	Balance     bool    // also even out queues that all have their guarantee
}

// DefaultConfig returns YARN's defaults.
func DefaultConfig() Config { return Config{Wait: 15000, PerRound: 10, DeadZone: 10, Termination: 20} }

func (c Config) validate() error {
	if c.Wait < 0 {
		return fmt.Errorf("preemption waits %d ms, which is negative", c.Wait)
	}
	if !(c.PerRound >= 0 && c.PerRound <= 100 && c.Termination >= 0 && c.Termination <= 100 && c.DeadZone >= 0) {
		return fmt.Errorf("preemption takes %g%% a round and %g%% of a surplus, with a dead zone of %g%%; percentages run from 0 to 100",
			c.PerRound, c.Termination, c.DeadZone)
	}
	return nil
}

// Queue is a snapshot of a queue and those below it.
type Queue struct {
	Name                  string
	Guaranteed, Max, Used resource.Vector // Used includes reservations
	Protected             bool            // of a leaf: it loses nothing
	Children              []Queue

	// The rest describes a leaf; a parent's demand is the sum of its children's.
	Pending, Reserved resource.Vector
	AMLimit           float64       // percent of the guarantee that AMs keep
	Apps              [][]Container // in scheduling order, so the last loses first
}

// Container is one that the policy may take.
type Container struct {
	ID, Priority     int64
	Size             resource.Vector
	Master, Reserved bool
}

// Result is what one round decided.
type Result struct {
	// Warned are selected for the first time. A reservation among them is to be
	// released at once.
	Warned []int64
	// Killed are selected again, a full wait after their warning.
	Killed []int64
	// Queues are in depth-first order.
	Queues []Assignment
	// Runaway is set if the ideal assignment was cut off at its step bound.
	Runaway bool
}

// Assignment is what a round computed for one queue.
type Assignment struct {
	Name string
	// Ideal is what the queue should have.
	Ideal resource.Vector
	// Preemptable and Untouchable divide what it uses above its guarantee.
	Preemptable, Untouchable resource.Vector
}

// Policy remembers whom it has warned.
type Policy struct {
	config     Config
	calculator resource.Calculator
	with       seam.Preempt
	warnedAt   map[int64]int64
}

// New returns a policy. The options are for this module's faults.
func New(calculator resource.Calculator, config Config, options ...func(*seam.Preempt)) (*Policy, error) {
	if err := config.validate(); err != nil {
		return nil, err
	}
	p := &Policy{config: config, calculator: calculator, warnedAt: map[int64]int64{}, with: seam.Preempt{
		Rank:      calculator.Compare,
		Max:       func(v resource.Vector) resource.Vector { return v },
		KeepUsage: resource.Vector.IsZero,
		Leftover: func(pool resource.Vector, accepted []resource.Vector) resource.Vector {
			for _, amount := range accepted {
				pool = scale.Positive(pool.Sub(amount))
			}
			return pool
		},
		Defer: func(master bool) bool { return master },
	}}
	for _, option := range options {
		option(&p.with)
	}
	return p, nil
}

// Check refuses a snapshot in which a guarantee is negative or above the
// queue's maximum. No scheduler produces one, and Round's answer to it would
// mean nothing.
func (q *Queue) Check() error {
	for _, k := range []resource.Kind{resource.Memory, resource.Vcores} {
		name := map[resource.Kind]string{resource.Memory: "memory", resource.Vcores: "vcores"}[k]
		switch guaranteed, limit := q.Guaranteed.Of(k), q.Max.Of(k); {
		case guaranteed < 0:
			return fmt.Errorf("queue %s has a negative guarantee of %s: %d %s", q.Name, name, guaranteed, k.Unit())
		case limit < guaranteed:
			return fmt.Errorf("queue %s has a maximum below its guarantee in %s: %d < %d %s", q.Name, name, limit, guaranteed, k.Unit())
		}
	}
	for i := range q.Children {
		if err := q.Children[i].Check(); err != nil {
			return err
		}
	}
	return nil
}

// Round runs the policy once, at time now, on a cluster of this total size.
func (p *Policy) Round(now int64, total resource.Vector, root *Queue) Result {
	r := &round{Policy: p}
	r.total = r.counted(total)
	r.budget = scale.Down(r.total, p.config.PerRound)
	top := r.load(root)
	r.selectAll(top, false)
	if p.config.Balance {
		r.selectAll(top, true)
	}

	result := Result{Runaway: r.runaway, Queues: make([]Assignment, len(r.queues))}
	for i, q := range r.queues {
		result.Queues[i] = Assignment{Name: q.Name, Ideal: q.ideal, Preemptable: q.preemptable, Untouchable: q.untouchable}
	}
	if p.config.ObserveOnly {
		return result
	}
	for _, id := range r.selected {
		switch at, warned := p.warnedAt[id]; {
		case !warned:
			p.warnedAt[id] = now
			result.Warned = append(result.Warned, id)
		case now-at >= p.config.Wait:
			delete(p.warnedAt, id)
			result.Killed = append(result.Killed, id)
		}
	}
	maps.DeleteFunc(p.warnedAt, func(_, at int64) bool { return now-at-p.config.Wait > p.config.Wait })
	return result
}
