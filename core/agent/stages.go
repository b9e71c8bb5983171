package agent

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/snag/snag/core/plan"
	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/core/timeline"
)

// job is a definition that is being placed.
type job struct {
	plan.Request
	calculator resource.Calculator
	step       int64
	latest     bool
	free       []timeline.Interval // what the user may take, before this job
	placed     []timeline.Interval
	taken      timeline.Load // the part of placed that later stages may overlap
}

// task is one stage and the range in which it may run.
type task struct {
	plan.Stage
	index    int
	gangs    int64
	duration int64 // rounded up to the step
	from, to int64
}

// batch is a number of gangs that start together.
type batch struct{ start, gangs int64 }

// stagePlacer places as many of a task's gangs as it can. It may narrow the range.
type stagePlacer func(*job, *task) ([]batch, error)

// place runs the stages through placeStage as the interpreter demands.
func place(r plan.Request, latest bool, placeStage stagePlacer) error {
	d, config := &r.Definition, r.Plan.Config()
	free, err := r.Plan.Available(plan.Query{User: r.User, From: d.Arrival, To: d.Deadline, Period: d.Period, Enough: demand(d.Stages)})
	if err != nil {
		return err
	}
	j := &job{Request: r, calculator: config.Calculator, step: config.Step, latest: latest, free: free.Intervals()}
	from, to := d.Arrival, d.Deadline
	for n := range d.Stages {
		t := j.task(n, from, to)
		var intervals []timeline.Interval
		if intervals, err = j.placeTask(&t, placeStage); err != nil {
			if d.Interpreter == plan.Any && !errors.Is(err, plan.ErrInvalid) {
				continue
			}
			return err
		}
		first, last, hole := extent(intervals, t.duration)
		if d.Interpreter == plan.OrderNoGap && (hole || n > 0 && (latest && last < to || !latest && first > from)) {
			return fmt.Errorf("stage %d would leave a gap, in or beside [%d, %d)", t.index+1, first, last)
		}
		if j.placed == nil {
			j.placed = intervals
		} else {
			j.placed = append(j.placed, intervals...)
		}
		switch {
		case d.Interpreter == plan.Any || n+1 == len(d.Stages):
			return r.Propose(j.placed)
		case d.Interpreter == plan.All:
			held, err := timeline.New(intervals...)
			if err != nil {
				return err
			}
			j.taken.Add(held)
		case latest:
			to = first
		default:
			from = last
		}
	}
	return err
}

// task returns the nth stage from the favoured end.
func (j *job) task(n int, from, to int64) task {
	if j.latest {
		n = len(j.Definition.Stages) - 1 - n
	}
	s := j.Definition.Stages[n]
	// A duration that rounds up beyond int64 becomes negative, and fits nowhere.
	duration := s.Duration + (j.step-s.Duration%j.step)%j.step
	return task{s, n, s.Containers / s.Gang, duration, from, to}
}

func (t *task) tooLong() bool { return t.duration < 0 || t.duration > t.to-t.from }

// placeTask returns the intervals of all the task's gangs, in order of time.
func (j *job) placeTask(t *task, placeStage stagePlacer) ([]timeline.Interval, error) {
	if t.tooLong() {
		return nil, j.noRoom(t, 0)
	}
	batches, err := placeStage(j, t)
	if err != nil {
		return nil, err
	}
	intervals := make([]timeline.Interval, len(batches))
	var gangs int64
	for i, b := range batches {
		amount, ok := t.Size.CheckedTimes(b.gangs * t.Gang)
		if !ok {
			return nil, fmt.Errorf("%d containers of %v: %w", b.gangs*t.Gang, t.Size, timeline.ErrOverflow)
		}
		intervals[i], gangs = timeline.Interval{From: b.start, To: b.start + t.duration, Amount: amount}, gangs+b.gangs
	}
	if gangs < t.gangs {
		return nil, j.noRoom(t, gangs)
	}
	slices.SortFunc(intervals, func(a, b timeline.Interval) int { return cmp.Compare(a.From, b.From) })
	return intervals, nil
}

// extent returns the hull of sorted intervals of one duration, and whether they leave a hole in it.
func extent(intervals []timeline.Interval, duration int64) (first, last int64, hole bool) {
	for i := 1; i < len(intervals); i++ {
		hole = hole || intervals[i].From-intervals[i-1].From > duration
	}
	return intervals[0].From, intervals[len(intervals)-1].To, hole
}

// demand returns what all the stages would hold at once, or as much as int64 can.
func demand(stages []plan.Stage) (sum resource.Vector) {
	for _, s := range stages {
		amount, fits := s.Size.CheckedTimes(s.Containers)
		total, sums := sum.CheckedAdd(amount)
		if !fits || !sums {
			return resource.Vector{Memory: math.MaxInt64, Vcores: math.MaxInt64}
		}
		sum = total
	}
	return sum
}

// freeFor returns what is left in the task's range, as intervals that cover it.
func (j *job) freeFor(t *task) []timeline.Interval {
	i, _ := slices.BinarySearchFunc(j.free, t.from, func(in timeline.Interval, from int64) int { return cmp.Compare(in.To-1, from) })
	var out []timeline.Interval
	for at := t.from; at < t.to; {
		var free resource.Vector
		taken, until := j.taken.Stretch(at)
		until = min(until, t.to)
		if i < len(j.free) {
			in := j.free[i]
			if at < in.From {
				until = min(until, in.From)
			} else {
				free, until = in.Amount, min(until, in.To)
				if until == in.To {
					i++
				}
			}
		}
		out, at = append(out, timeline.Interval{From: at, To: until, Amount: free.Sub(taken)}), until
	}
	return out
}

// stretch is room for a number of gangs, from the end of the stretch before it until to.
type stretch struct{ to, gangs int64 }

// room counts the task's gangs that fit in each interval, up to as many as it has.
func (t *task) room(free []timeline.Interval, calculator resource.Calculator) []stretch {
	out := make([]stretch, 0, len(free))
	for _, in := range free {
		gangs := min(calculator.Count(in.Amount, t.Size)/t.Gang, t.gangs)
		last := len(out) - 1
		if last >= 0 && out[last].gangs == gangs {
			out = out[:last]
		}
		out = append(out, stretch{in.To, gangs})
	}
	return out
}
