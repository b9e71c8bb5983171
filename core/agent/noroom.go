package agent

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/core/timeline"
	"github.com/snag/snag/internal/units"
)

// NoRoom reports a stage whose gangs an agent could not all place.
type NoRoom struct {
	Stage         int // its index in the definition
	Gangs, Placed int64
	From, To      int64 // where the agent looked

	task       task
	step       int64
	calculator resource.Calculator
	free       []timeline.Interval
}

func (j *job) noRoom(t *task, placed int64) *NoRoom {
	return &NoRoom{t.index, t.gangs, placed, t.from, t.to, *t, j.step, j.calculator, j.freeFor(t)}
}

// Shortfall returns how much more of each resource would have to be available,
// throughout the range, for that resource to suffice. It is zero if the range
// is too short, or if the gangs fit but not where the agent tried.
func (e *NoRoom) Shortfall() resource.Vector {
	if e.task.tooLong() {
		return resource.Vector{}
	}
	short := resource.Vector{Memory: e.shortOf(resource.Memory)}
	if e.calculator == resource.Dominant {
		short.Vcores = e.shortOf(resource.Vcores)
	}
	return short
}

// shortOf bisects for the least extra with which greedy placement, which misses nothing, succeeds.
func (e *NoRoom) shortOf(kind resource.Kind) int64 {
	t, free := e.task, slices.Clone(e.free)
	t.Size = resource.Vector{Memory: t.Size.Of(kind)}
	suffices := func(extra int64) bool {
		for i, in := range e.free {
			amount := in.Amount.Of(kind)
			free[i].Amount.Memory = amount + min(extra, math.MaxInt64-max(amount, 0))
		}
		var gangs int64
		for _, b := range earliest(&t, t.room(free, resource.MemoryOnly)) {
			gangs += b.gangs
		}
		return gangs == t.gangs
	}
	least, most := int64(0), int64(0)
	for ; most < math.MaxInt64 && !suffices(most); most = most<<1 | 1 {
		least = most + 1
	}
	for least < most {
		middle := least + (most-least)/2
		if suffices(middle) {
			most = middle
		} else {
			least = middle + 1
		}
	}
	return most
}

// Error says what the stage needs and what it lacks.
func (e *NoRoom) Error() string {
	t, within := e.task, units.Span(e.From, e.To-e.From)
	if t.tooLong() {
		return fmt.Sprintf("stage %d lasts %s ms, in steps of %s ms, which does not fit %s",
			e.Stage+1, units.Count(t.Duration), units.Count(e.step), within)
	}
	var lacks []string
	short := e.Shortfall()
	for _, kind := range []resource.Kind{resource.Memory, resource.Vcores} {
		n := short.Of(kind)
		if n > 0 {
			lacks = append(lacks, units.Count(n)+" "+kind.Unit())
		}
	}
	text := fmt.Sprintf("only %d of stage %d's %d gangs, each %d × %v for %s ms, fit within %s",
		e.Placed, e.Stage+1, e.Gangs, t.Gang, t.Size, units.Count(t.duration), within)
	if len(lacks) == 0 {
		return text
	}
	return text + "; what is available is " + strings.Join(lacks, " and ") + " short"
}
