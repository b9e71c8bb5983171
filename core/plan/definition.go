package plan

import (
	"fmt"
	"math"
	"slices"

	"github.com/snag/snag/core/resource"
)

// The limits on one definition, which bound an agent's work.
const (
	MaxStages = 1000
	MaxGangs  = 100_000 // over all its stages
)

// Definition says what a job needs, and leaves it to an [Agent] to say when.
type Definition struct {
	Name              string
	Arrival, Deadline int64 // the placement lies within [Arrival, Deadline)
	Period            int64 // 0 for a one-off
	Priority          int64 // kept for listing; no policy or agent reads it
	Interpreter       Interpreter
	Stages            []Stage
}

// Stage asks for Containers of one Size, each for Duration, in gangs that run
// simultaneously. Different gangs may run at different times.
type Stage struct {
	Size       resource.Vector
	Containers int64
	Gang       int64 // containers in each gang
	Duration   int64
}

// Interpreter says how the stages of a definition relate.
type Interpreter uint8

// The interpreters.
const (
	All        Interpreter = iota // every stage, in any order
	Any                           // exactly one stage
	Order                         // each stage ends before, or as, the next starts
	OrderNoGap                    // as Order, with no idle instant from first to last
)

// String returns "all", "any", "order" or "order-no-gap".
func (i Interpreter) String() string {
	if i > OrderNoGap {
		return fmt.Sprintf("interpreter(%d)", i)
	}
	return [...]string{"all", "any", "order", "order-no-gap"}[i]
}

// Ordered reports whether the stages run one after another.
func (i Interpreter) Ordered() bool { return i == Order || i == OrderNoGap }

func (d *Definition) clone() *Definition {
	if d == nil {
		return nil
	}
	c := *d
	c.Stages = slices.Clone(d.Stages)
	return &c
}

func (d *Definition) equal(o *Definition) bool {
	return o != nil && d.Name == o.Name && d.Arrival == o.Arrival && d.Deadline == o.Deadline && d.Period == o.Period &&
		d.Priority == o.Priority && d.Interpreter == o.Interpreter && slices.Equal(d.Stages, o.Stages)
}

// validate reports what is wrong with d whatever the plan holds.
func (d *Definition) validate(config *Config, now int64) error {
	switch length := d.Deadline - d.Arrival; {
	case len(d.Stages) == 0:
		return invalid("the definition has no stages")
	case len(d.Stages) > MaxStages:
		return pastLimit(fmt.Errorf("the definition has %d stages; the limit is %d", len(d.Stages), MaxStages))
	case d.Interpreter > OrderNoGap:
		return invalid("unknown %v", d.Interpreter)
	case d.Arrival < 0 || d.Arrival >= d.Deadline:
		return invalid("arrival %d must be at least 0 and before the deadline, %d", d.Arrival, d.Deadline)
	case d.Deadline <= now:
		return invalid("deadline %d has passed; it is now %d", d.Deadline, now)
	case d.Period < 0:
		return invalid("period %d ms is negative", d.Period)
	case d.Period > 0 && d.Period < length:
		return invalid("period %d ms is shorter than the %d ms from arrival to deadline", d.Period, length)
	case d.Period > 0 && config.MaxPeriod%d.Period != 0:
		return invalid("period %d ms does not divide the maximum period, %d ms", d.Period, config.MaxPeriod)
	}
	gangs, left := int64(0), d.Deadline-d.Arrival
	for i, s := range d.Stages {
		if err := s.validate(config, d.Interpreter); err != nil {
			return invalid("stage %d: %w", i+1, err)
		}
		if d.Interpreter != Any && s.Duration > left {
			return invalid("stage %d lasts %d ms, but only %d ms are left before the deadline", i+1, s.Duration, left)
		}
		if d.Interpreter.Ordered() {
			left -= s.Duration
		}
		gangs += min(s.Containers/s.Gang, math.MaxInt32)
		if gangs > MaxGangs {
			return pastLimit(fmt.Errorf("the definition asks for more than the limit of %d gangs", MaxGangs))
		}
	}
	return nil
}

func (s Stage) validate(config *Config, interpreter Interpreter) error {
	switch {
	case s.Size.HasNegative() || s.Size.IsZero():
		return fmt.Errorf("containers of %v must hold something", s.Size)
	case s.Duration < 1:
		return fmt.Errorf("duration is %d ms; it must be at least 1", s.Duration)
	case s.Containers < 1 || s.Gang < 1 || s.Containers%s.Gang != 0:
		return fmt.Errorf("%d containers do not make a whole, positive number of gangs of %d", s.Containers, s.Gang)
	case !config.MaxAllocation.IsZero() && !config.Calculator.Fits(s.Size, config.MaxAllocation):
		return fmt.Errorf("a container of %v is above the maximum allocation, %v", s.Size, config.MaxAllocation)
	case interpreter != Any && config.Calculator.Count(config.Capacity, s.Size) < s.Gang:
		return fmt.Errorf("a gang of %d × %v is above the capacity, %v", s.Gang, s.Size, config.Capacity)
	}
	return nil
}
