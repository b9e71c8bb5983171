package rules

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/props/internal/worlds/schedworld/history"
	"github.com/snag/snag/props/internal/worlds/schedworld/model"
	"github.com/snag/snag/props/target"
)

// An order says whether one waiting app is clearly served before another. Where two ways of counting
// that are both in use disagree, or the figures are within rounding of each other, neither is.
type order struct {
	view
	// monitored is the state at the last monitor step, or nil. Hadoop's fair scheduler ranks by the demand of that time.
	monitored *target.Cluster
	// started are the containers of the heartbeat that is being judged, if any.
	started []target.Container
	// nodeHadVictims says that something has been preempted on its node. Hadoop's claimant then does not reserve that node.
	nodeHadVictims bool
}

// canBeServed reports whether an app waits with asks that the scheduler has. An AM asks only after the heartbeat that starts it.
func (o order) canBeServed(a *target.App) bool {
	return waits(a) && (awaitsAM(a) || !slices.ContainsFunc(o.started, func(c target.Container) bool { return c.AM && c.App == a.ID }))
}

// before reports whether a comes before b.
func (o order) before(a, b *target.App) bool {
	leaf, otherLeaf := o.Leaf(a.ID), o.Leaf(b.ID)
	if leaf != otherLeaf {
		return o.queueBefore(o.Siblings(leaf, otherLeaf))
	}
	policy := o.settings[leaf].Policy
	switch {
	case o.Has(model.FairShares):
		return o.rankedFirst(policy, o.appStanding(a), o.appStanding(b))
	case policy == model.ByMemory:
		return a.Used.Memory < b.Used.Memory && o.held(a).Memory < o.held(b).Memory
	}
	return o.comesFirstByPriority(a.ID, b.ID)
}

func (v view) comesFirstByPriority(a, b int64) bool {
	return cmp.Or(cmp.Compare(v.Submitted(b).Priority, v.Submitted(a).Priority), cmp.Compare(a, b)) < 0
}

func (o order) queueBefore(a, b int) bool {
	if o.Has(model.FairShares) {
		return o.rankedFirst(o.settings[o.Parents[a]].Policy, o.queueStanding(a), o.queueStanding(b))
	}
	guaranteed, otherGuaranteed := o.Queues[a].Guaranteed.Memory, o.Queues[b].Guaranteed.Memory
	if guaranteed == 0 || otherGuaranteed == 0 {
		return guaranteed > 0 && o.settings[b].GuaranteedPercent == 0
	}
	rounding := floatError + 2/float64(min(guaranteed, otherGuaranteed))
	return compareClearly(o.load(a), o.load(b), rounding) < 0
}

// load is a queue's usage over its guarantee.
func (o order) load(q int) float64 {
	used := o.Queues[q].Used
	if o.Calculator == model.MemoryOnly {
		used.Vcores = 0
	}
	return 100 * model.Largest(o.total, used) / o.settings[q].GuaranteedPercent
}

// A standing is what the fair scheduler ranks a queue or an app by.
type standing struct {
	used, minimum resource.Vector
	weight        float64
	age           int64
	// The memory that it uses and wants: now, and at the last monitor step.
	demand [2]int64
}

func (o order) queueStanding(q int) standing {
	demandIn := func(state *target.Cluster) int64 { return state.Queues[q].Used.Memory + state.Queues[q].Pending.Memory }
	s := standing{used: o.Queues[q].Used, minimum: o.settings[q].Min, weight: o.settings[q].Weight}
	s.demand[0] = demandIn(o.Cluster)
	if o.monitored != nil {
		s.demand[1] = demandIn(o.monitored)
	}
	return s
}

func (o order) appStanding(a *target.App) standing {
	s := standing{used: a.Used, weight: 1, age: a.ID}
	s.demand[0] = a.Used.Memory + pendingOf(a).Memory
	if o.monitored == nil {
		return s
	}
	then := history.FindApp(o.monitored, a.ID)
	if then != nil {
		s.demand[1] = then.Used.Memory + pendingOf(then).Memory
	}
	return s
}

func (o order) rankedFirst(policy model.Policy, a, b standing) bool {
	switch policy {
	case model.ByAge:
		return a.age < b.age
	case model.ByDominantShare:
		return compareByDominantShare(o.total, a, b) < 0
	}
	return compareByMemory(a, b, a.demand[0], b.demand[0]) < 0 && compareByMemory(a, b, a.demand[1], b.demand[1]) < 0
}

// compareByMemory ranks those with no demand last, those below their minimum first, and the rest by memory per weight.
func compareByMemory(a, b standing, aDemand, bDemand int64) int {
	aDue, bDue := min(a.minimum.Memory, aDemand), min(b.minimum.Memory, bDemand)
	aNeedy, bNeedy := a.used.Memory < aDue, b.used.Memory < bDue
	switch {
	case (aDemand == 0) != (bDemand == 0):
		return cmp.Compare(bDemand, aDemand)
	case aNeedy && bNeedy:
		return compareClearly(model.Ratio(a.used.Memory, aDue), model.Ratio(b.used.Memory, bDue), floatError)
	case aNeedy:
		return -1
	case bNeedy:
		return 1
	}
	return comparePerWeight(a, b, float64(a.used.Memory), float64(b.used.Memory))
}

// compareByDominantShare ranks those below their minimum in their dominant resource first, and the rest by that share per weight.
func compareByDominantShare(total resource.Vector, a, b standing) int {
	aFilled, aClear := a.filledMinimum(total)
	bFilled, bClear := b.filledMinimum(total)
	switch {
	case !aClear || !bClear:
		return 0
	case aFilled < 1 || bFilled < 1:
		return compareClearly(aFilled, bFilled, floatError)
	}
	aMemory, aVcores := model.Shares(total, a.used)
	bMemory, bVcores := model.Shares(total, b.used)
	if a.weight == b.weight && max(aMemory, aVcores) == max(bMemory, bVcores) {
		return comparePerWeight(a, b, min(aMemory, aVcores), min(bMemory, bVcores))
	}
	return comparePerWeight(a, b, max(aMemory, aVcores), max(bMemory, bVcores))
}

// filledMinimum returns how much of its minimum, up to 1, a queue has in its dominant resource.
// That is not clear if it has the same share of both resources and they give different answers.
func (s standing) filledMinimum(total resource.Vector) (filled float64, isClear bool) {
	fill := func(used, minimum int64) float64 {
		if used >= minimum {
			return 1
		}
		return model.Ratio(used, minimum)
	}
	ofMemory, ofVcores := fill(s.used.Memory, s.minimum.Memory), fill(s.used.Vcores, s.minimum.Vcores)
	memory, vcores := model.Shares(total, s.used)
	switch compareClearly(memory, vcores, floatError) {
	case 1:
		return ofMemory, true
	case -1:
		return ofVcores, true
	}
	return ofMemory, ofMemory == ofVcores
}

func comparePerWeight(a, b standing, aUsed, bUsed float64) int {
	switch {
	case a.weight > 0 && b.weight > 0:
		return compareClearly(aUsed/a.weight, bUsed/b.weight, floatError)
	case a.weight == b.weight:
		return compareClearly(aUsed, bUsed, floatError)
	}
	return cmp.Compare(b.weight, a.weight) // no weight goes last
}

// explain gives the figures by which a comes before b.
func (o order) explain(a, b *target.App) string {
	leaf, otherLeaf := o.Leaf(a.ID), o.Leaf(b.ID)
	switch {
	case leaf != otherLeaf:
		first, second := o.Siblings(leaf, otherLeaf)
		return o.describeStanding(first) + ", and " + o.describeStanding(second)
	case o.settings[leaf].Policy != model.ByAge:
		return fmt.Sprintf("it uses %v against %v", a.Used, b.Used)
	case o.Has(model.Guarantees) && o.Submitted(a.ID).Priority != o.Submitted(b.ID).Priority:
		return fmt.Sprintf("its priority is %d against %d", o.Submitted(a.ID).Priority, o.Submitted(b.ID).Priority)
	}
	return "it is the older in a fifo queue"
}

func (o order) describeStanding(queue int) string {
	q, settings := &o.Queues[queue], &o.settings[queue]
	if o.Has(model.Guarantees) {
		return fmt.Sprintf("%s holds %v of a guarantee of %v", q.Name, q.Used, q.Guaranteed)
	}
	text := fmt.Sprintf("%s uses %v with a weight of %g", q.Name, q.Used, settings.Weight)
	if !settings.Min.IsZero() {
		text += fmt.Sprintf(" and a minimum of %v", settings.Min)
	}
	return text
}
