package rules

import (
	"math"
	"slices"

	"github.com/snag/snag/props/internal/rule"
	"github.com/snag/snag/props/internal/worlds/schedworld/history"
	"github.com/snag/snag/props/internal/worlds/schedworld/model"
)

// An idealAssignment works out what each queue should have, in memory. Each gets what it uses of its guarantee,
// and what is left of its parent's ideal is divided in proportion to guarantees, as far as the queues want it.
// Queues with no guarantee share evenly what the others leave.
type idealAssignment struct {
	*selection
	balance bool
	// wanted is what each queue may claim beyond what it uses, and shielded what protection keeps of its excess.
	wanted, shielded []float64
}

// newAssignment takes each leaf's demand from a function, since it is known only within bounds.
func newAssignment(s *selection, balance bool, wantedBy func(*donor) int64) *idealAssignment {
	n := len(s.queues)
	a := &idealAssignment{selection: s, balance: balance, wanted: make([]float64, n), shielded: make([]float64, n)}
	takeable := make([]float64, n)
	for i := n - 1; i > 0; i-- { // children follow their parents
		q := &s.queues[i]
		excess := float64(max(0, q.used.Memory-q.guaranteed.Memory))
		if q.leaf {
			a.wanted[i] = float64(wantedBy(q))
			if !q.protected {
				takeable[i] = excess
			}
		}
		takeable[i] = min(takeable[i], excess)
		a.shielded[i] = excess - takeable[i]
		usable := a.wanted[i]
		if q.max.Memory < s.total.Memory {
			usable = min(usable, float64(max(0, q.max.Memory-q.used.Memory)))
		}
		a.wanted[s.parents[i]] += usable
		takeable[s.parents[i]] += takeable[i]
	}
	return a
}

// divide returns the ideals of a parent's children, given its own, and by how much rounding may move them.
func (a *idealAssignment) divide(children []int, amount float64) (ideals []float64, slack float64) {
	portions := make([]model.Portion, len(children))
	var guarantees float64
	smallest := math.Inf(1)
	for i, child := range children {
		q := &a.queues[child]
		used, guaranteed := float64(q.used.Memory), float64(q.guaranteed.Memory)
		p := model.Portion{Weight: guaranteed, Least: min(used, guaranteed+a.shielded[child]), Most: min(used+a.wanted[child], float64(q.max.Memory))}
		if q.leaf && !a.balance {
			p.Most = min(p.Most, max(used, guaranteed)) // a leaf does not grow past its guarantee at another's expense
		}
		portions[i] = p
		if guaranteed > 0 {
			guarantees, smallest = guarantees+guaranteed, min(smallest, guaranteed)
		}
	}
	ideals = divideAmong(portions, amount, true)
	left := amount
	for _, ideal := range ideals {
		left -= ideal
	}
	if left > 0 {
		for i, ideal := range divideAmong(portions, left, false) {
			ideals[i] += ideal
		}
	}
	// A queue stops being offered anything once its part of what is left rounds to zero.
	return ideals, float64(len(children)) + guarantees/smallest/2 + 4*floatError*amount
}

// divideAmong divides an amount among the portions that have a guarantee, by that, or else evenly among those that have none.
func divideAmong(all []model.Portion, amount float64, guaranteed bool) []float64 {
	portions := make([]model.Portion, len(all))
	for i, p := range all {
		switch {
		case guaranteed && p.Weight > 0:
			portions[i] = p
		case !guaranteed && p.Weight == 0:
			portions[i], amount = model.Portion{Weight: 1, Most: max(0, p.Most-p.Least)}, amount-p.Least
		}
	}
	parts := model.Divide(amount, portions)
	for i, p := range all {
		if !guaranteed && p.Weight == 0 {
			parts[i] += p.Least
		}
	}
	return parts
}

// amongSiblings returns a queue with its siblings, their ideals, and by how much those may be off.
func (a *idealAssignment) amongSiblings(queue int) (siblings []int, ideals []float64, slack float64) {
	parent := a.parents[queue]
	amount, inherited := float64(a.total.Memory), 0.0
	if parent > 0 {
		siblings, ideals, inherited = a.amongSiblings(parent)
		amount = ideals[slices.Index(siblings, parent)]
	}
	siblings = model.ChildrenOf(a.parents, parent)
	ideals, slack = a.divide(siblings, amount)
	return siblings, ideals, slack + inherited
}

var idealsFollowGuarantees = rule.Rule{
	Name: "ideals-follow-guarantees",
	Doc: "The ideals of a round divide each parent's in proportion to guarantees, as far as its queues want more and may have it. " +
		"Without balance, no leaf's ideal passes both its guarantee and its usage. It is judged where memory alone decides, to within rounding.",
	Check: func(run *rule.Run) *rule.Violation {
		balance := history.Of(run).Preemption.Balance
		return firstOf(selections(run), func(s *selection) *rule.Violation {
			if s.ideals == nil || !s.byMemory {
				return nil
			}
			if s.ideals[0].Ideal.Memory != s.total.Memory {
				return about("root", rule.Broken(s.step, "ideal is off", "root has an ideal of %d MB, in a cluster of %d MB", s.ideals[0].Ideal.Memory, s.total.Memory))
			}
			return firstOf(s.queues, newAssignment(s, balance, func(q *donor) int64 { return q.mostWanted }).checkIdealsBelow)
		})
	},
}

func (a *idealAssignment) checkIdealsBelow(parent *donor) *rule.Violation {
	children, amount := model.ChildrenOf(a.parents, parent.index), a.ideals[parent.index].Ideal.Memory
	ideals, slack := a.divide(children, float64(amount))
	for i, child := range children {
		q, got := &a.queues[child], a.ideals[child].Ideal.Memory
		// What protection keeps for a queue with no guarantee is its ideal only if the others leave anything.
		unclear := q.guaranteed.Memory == 0 && float64(got) <= a.shielded[child] && ideals[i] <= a.shielded[child]+slack
		if math.Abs(float64(got)-ideals[i]) > slack && !unclear {
			return about(q.name, rule.Broken(a.step, "ideal is off", "%s has an ideal of %d MB, and should have %.0f of the %d that %s has: its guarantee is %d MB, it uses %d and wants %.0f more",
				q.name, got, ideals[i], amount, parent.name, q.guaranteed.Memory, q.used.Memory, a.wanted[child]))
		}
	}
	return nil
}

// A bound says which end of a range is wanted.
type bound float64

const (
	lower bound = -1
	upper bound = 1
)

// lossTarget bounds the memory that one pass of a round should take from a leaf: termination of what it has above its ideal,
// scaled down if it and its siblings together have more above theirs than the budget. It also returns that ideal.
func (s *selection) lossTarget(h *history.History, leaf *donor, balance bool, end bound, budget int64) (loss, ideal float64) {
	var siblings []int
	var ideals []float64
	var slack float64
	if s.ideals != nil && balance == h.Preemption.Balance {
		siblings = model.ChildrenOf(s.parents, s.parents[leaf.index])
		for _, q := range siblings {
			ideals = append(ideals, float64(s.ideals[q].Ideal.Memory))
		}
	} else {
		// A leaf loses more the more that others want, and the less that it wants itself.
		siblings, ideals, slack = newAssignment(s, balance, func(q *donor) int64 {
			if (q == leaf) == (end == upper) {
				return q.leastWanted
			}
			return q.mostWanted
		}).amongSiblings(leaf.index)
	}
	ideal = ideals[slices.Index(siblings, leaf.index)]
	surplus := max(0, float64(leaf.used.Memory)-max(float64(leaf.guaranteed.Memory), ideal-float64(end)*slack))
	over := s.aboveIdeals(siblings, ideals, slack, end)
	if over > float64(budget) {
		surplus *= float64(max(0, budget)) / over
	}
	surplus *= 1 + float64(end)*floatError
	if end == upper {
		return math.Ceil(surplus * h.Preemption.Termination / 100), ideal
	}
	return math.Round(math.Floor(surplus) * h.Preemption.Termination / 100), ideal
}

// aboveIdeals bounds what siblings together use above their ideals, from the side that gives this end of a loss.
func (s *selection) aboveIdeals(siblings []int, ideals []float64, slack float64, end bound) (over float64) {
	exact := !slices.ContainsFunc(s.queues, func(q donor) bool { return q.leastWanted != q.mostWanted })
	for i, sibling := range siblings {
		q := &s.queues[sibling]
		switch {
		case exact:
			over += max(0, float64(q.used.Memory)-ideals[i]-float64(end)*slack)
		case end == lower:
			over += float64(max(0, q.used.Memory-q.guaranteed.Memory))
		}
	}
	return over
}

func checkLossWithinTarget(h *history.History, s *selection, leaf *donor) *rule.Violation {
	if !s.byMemory {
		return nil
	}
	most, ideal := s.lossTarget(h, leaf, false, upper, model.Up(s.total, h.Preemption.PerRound).Memory)
	if h.Preemption.Balance {
		balanced, balancedIdeal := s.lossTarget(h, leaf, true, upper, math.MaxInt64)
		most, ideal = max(most, balanced), min(ideal, balancedIdeal)
	}
	var largest, largestAM, keptAMs int64
	for _, c := range leaf.taken {
		largest = max(largest, c.Memory)
		if c.AM {
			largestAM = max(largestAM, c.Memory)
		}
	}
	lost := sizeOf(leaf.taken).Memory
	if float64(lost-largest) >= most {
		return rule.Broken(s.step, "queue loses more than it owes", "%s loses %d MB in %d containers, and owes at most %.0f this round: it uses %d against an ideal of %.0f, and termination is %g%%",
			leaf.name, lost, len(leaf.taken), most, leaf.used.Memory, ideal, h.Preemption.Termination)
	}
	keptAMs = memoryOfAMs(leaf.spared) + memoryOfAMs(leaf.undecided)
	allowance := model.Down(leaf.guaranteed, leaf.amLimit*(1-floatError)).Memory
	if largestAM > 0 && keptAMs+largestAM <= allowance {
		return rule.Broken(s.step, "AM taken from within am_limit", "%s loses an AM though its AMs total only %d MB; it keeps up to %d, which is %g%% of its guarantee",
			leaf.name, keptAMs+largestAM, allowance, leaf.amLimit)
	}
	return nil
}

func memoryOfAMs(candidates []candidate) (sum int64) {
	for _, c := range candidates {
		if c.AM {
			sum += c.Memory
		}
	}
	return sum
}

var checkLossesReachTargets = eachLeaf(func(h *history.History, s *selection, leaf *donor) *rule.Violation {
	p := h.Preemption
	if !s.byMemory || !s.enabled || p.ObserveOnly || leaf.protected || leaf.used.Memory <= model.Up(leaf.guaranteed, 100+p.DeadZone).Memory+leaf.guaranteed.Memory>>20 {
		return nil
	}
	left := s.budgetLeft(h).Memory
	mayLoseAM := memoryOfAMs(leaf.spared) > model.Up(leaf.guaranteed, leaf.amLimit*(1+floatError)).Memory
	at := slices.IndexFunc(leaf.spared, func(c candidate) bool { return c.Memory <= left && (!c.AM || mayLoseAM) })
	if at < 0 {
		return nil
	}
	least, ideal := s.lossTarget(h, leaf, false, lower, leastBudget(h, s.total).Memory)
	if p.Balance {
		balanced, balancedIdeal := s.lossTarget(h, leaf, true, lower, left)
		least, ideal = max(least, balanced), min(ideal, balancedIdeal)
	}
	lost := sizeOf(leaf.taken).Memory + sizeOf(leaf.undecided).Memory
	if float64(lost) >= least {
		return nil
	}
	return rule.Broken(s.step, "queue loses less than it owes",
		"%s loses %d MB, and owes at least %.0f this round: it uses %d against an ideal of %.0f, and termination is %g%%; app %d keeps a container of %d MB, which fits the %d left of the budget",
		leaf.name, lost, least, leaf.used.Memory, ideal, p.Termination, leaf.spared[at].App, leaf.spared[at].Memory, left)
})
