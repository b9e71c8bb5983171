// Package rules holds the invariants of the quota world. They keep books of their own from the
// steps and the target's decisions, and judge each decision in the state in which it was made.
package rules

import (
	"fmt"
	"slices"

	"github.com/snag/snag/props/books"
	"github.com/snag/snag/props/internal/rule"
	"github.com/snag/snag/props/scenario"
	"github.com/snag/snag/props/target"
)

// A check is a rule, as the moments at which it looks at the books. Any of them may be nil.
type check struct {
	name, doc string
	// placing is called before an ask is started or held.
	placing func(*audit, *books.Ask, *books.Node) *rule.Violation
	// preempting is called before each victim is taken, with one ask that it may be for.
	// That is nil if the victim needs no claimant, or none waits.
	preempting func(a *audit, victim, claimant *books.Ask) *rule.Violation
	// claiming is called before the first of the victims that are taken together. The claimant may be nil.
	claiming func(a *audit, victims []*books.Ask, claimant *books.Ask) *rule.Violation
	// rejecting is called before an ask is rejected.
	rejecting func(*audit, *books.Ask) *rule.Violation
	// stepped is called after a step and all its decisions.
	stepped func(*audit, *books.Report) *rule.Violation
}

// checks are in the order in which two that break at one step are reported.
var checks = []*check{
	&onlyWhatWasAsked, &nodeCapacity, &queueMax, &userLimit, &appLimit, &gangStartsWhole,
	&noDemandNoPreemption, &protectedLoseNothing, &victimsKeepShare, &preemptsOnlyWhatIsOwed, &preemptionMakesRoom,
	&booksBalance, &servedInOrder,
}

// All returns the rules of the quota world.
func All() (rules []rule.Rule) {
	for _, c := range checks {
		rules = append(rules, rule.Rule{Name: c.name, Doc: c.doc, Check: func(run *rule.Run) *rule.Violation {
			return copyOf(rule.Shared(run, auditRun).broken[c])
		}})
	}
	return append(rules, preemptionStops, fittingRequestIsPlaced, starvedAreServed)
}

// An audit follows a run step by step.
type audit struct {
	*books.Books
	capabilities target.Capabilities
	index        int
	step         scenario.Step
	broken       map[*check]*rule.Violation
	// lost says that a decision was impossible, so that the books may no longer be the target's.
	lost bool
	// corrected is the figure that broke books-balance, as it should have been.
	corrected books.Tally

	apps map[int64]*appRecord
	// sweeps counts the calls of noteIdleApps.
	sweeps int
	// claimants are the asks that victims have been taken for.
	claimants map[int64]bool
}

// An appRecord is what the rules remember of an app.
type appRecord struct {
	// admitted says that it has had room or a reservation, and has had an ask ever since. Idle says that it has been without any.
	admitted, idle bool
	// offered says that it has been through a schedule step.
	offered           bool
	started, rejected bool
	// seenAt is the last sweep at which it had an ask.
	seenAt int
	// members is the size of its gang as requested, or 0.
	members int64
}

func newAudit(run *rule.Run) *audit {
	return &audit{
		Books: books.New(*run.Scenario.Quota), capabilities: run.Capabilities,
		broken: map[*check]*rule.Violation{}, apps: map[int64]*appRecord{}, claimants: map[int64]bool{},
	}
}

func auditRun(run *rule.Run) *audit {
	a := newAudit(run)
	for i, reply := range run.Replies {
		a.follow(i, run.Scenario.Steps[i], reply.Report, checks)
	}
	return a
}

// follow enters a step and its decisions, and applies the checks on the way.
func (a *audit) follow(index int, step scenario.Step, report *books.Report, checks []*check) {
	if a.lost {
		return
	}
	if report == nil {
		report = &books.Report{}
	}
	a.index, a.step = index, step
	a.Follow(step)
	if step.Request != nil && a.apps[step.Request.App] == nil {
		a.apps[step.Request.App] = &appRecord{}
		if step.Request.Gang {
			a.apps[step.Request.App].members = step.Request.Count
		}
	}
	a.noteIdleApps()
	for i, d := range report.Decisions {
		ask := a.Ask(d.Ask)
		for _, c := range checks {
			if ask != nil && a.broken[c] == nil {
				a.broken[c] = a.judge(c, ask, report.Decisions, i)
			}
		}
		if err := a.Enter(d); err != nil {
			a.lost = true
			a.broken[&onlyWhatWasAsked] = a.violation(nil, err.Error(), "the target decided to %v, which is impossible: %s", d, a.whyImpossible(d)).As(rule.Severe)
			return
		}
		a.remember(d, ask)
	}
	a.noteIdleApps()
	for _, c := range checks {
		if c.stepped != nil && a.broken[c] == nil {
			a.broken[c] = c.stepped(a, report)
		}
	}
}

func (a *audit) whyImpossible(d books.Decision) string {
	ask := a.Ask(d.Ask)
	switch {
	case ask == nil:
		return "that ask has ended, or was never requested"
	case d.Action != books.Preempt && d.Action != books.Reject && a.Node(d.Node) == nil:
		return "that node has left, or was never added"
	case d.Action == books.Hold && !ask.Gang:
		return "that ask is in no gang"
	}
	return "that ask is " + string(ask.State)
}

func (a *audit) remember(d books.Decision, ask *books.Ask) {
	if ask == nil {
		return
	}
	if d.Action == books.Preempt {
		a.claimants[d.For] = true
	}
	app := a.apps[ask.App]
	app.admitted = app.admitted || d.Action == books.Start || d.Action == books.Hold || d.Action == books.Reserve && a.fullOfApps(ask) == nil
	app.started = app.started || d.Action == books.Start
	app.rejected = app.rejected || d.Action == books.Reject
}

func (a *audit) noteIdleApps() {
	a.sweeps++
	for _, ask := range a.Asks() {
		a.apps[ask.App].seenAt = a.sweeps
	}
	for _, app := range a.apps {
		app.offered = app.offered || a.step.Schedule != nil
		if app.seenAt != a.sweeps {
			app.admitted, app.idle = false, true
		}
	}
}

// judge applies a check to decision i, unless that is impossible.
func (a *audit) judge(c *check, ask *books.Ask, decisions []books.Decision, i int) *rule.Violation {
	d, unstarted := decisions[i], ask.State == books.Waiting || ask.State == books.Held
	switch d.Action {
	case books.Start, books.Hold:
		if c.placing != nil && unstarted && a.Node(d.Node) != nil {
			return c.placing(a, ask, a.Node(d.Node))
		}
	case books.Reject:
		if c.rejecting != nil && unstarted {
			return c.rejecting(a, ask)
		}
	case books.Preempt:
		if c.claiming != nil && startsClaim(decisions, i) {
			return a.judgeClaim(c, decisions[i:])
		}
		if c.preempting != nil && holdsRoom(ask) {
			return a.judgeVictim(c, ask, d.For)
		}
	}
	return nil
}

func sameClaim(a, b books.Decision) bool { return a.Action == b.Action && a.For == b.For }

func takesNoRoom(d books.Decision) bool {
	return d.Action == books.Reserve || d.Action == books.Unreserve
}

// startsClaim reports whether decision i takes the first of a row of victims for one claimant. Reservations may come between them.
func startsClaim(decisions []books.Decision, i int) bool {
	for _, earlier := range slices.Backward(decisions[:i]) {
		if !takesNoRoom(earlier) {
			return !sameClaim(earlier, decisions[i])
		}
	}
	return true
}

// holdsRoom reports whether an ask is placed, and no victim.
func holdsRoom(ask *books.Ask) bool { return ask.State == books.Running || ask.State == books.Held }

func (a *audit) judgeClaim(c *check, decisions []books.Decision) *rule.Violation {
	var victims []*books.Ask
	for _, d := range decisions {
		if takesNoRoom(d) {
			continue
		}
		victim := a.Ask(d.Ask)
		if !sameClaim(d, decisions[0]) || victim == nil || !holdsRoom(victim) {
			break
		}
		victims = append(victims, victim)
	}
	if !slices.ContainsFunc(victims, func(victim *books.Ask) bool { return !a.inBrokenGang(victim) }) {
		return nil
	}
	claimant := a.Ask(decisions[0].For)
	if decisions[0].For != 0 && (claimant == nil || claimant.State != books.Waiting) {
		if c != &noDemandNoPreemption {
			return nil
		}
		return a.violation(victims[0].Queue, "preemption for an ask that does not wait", "%s is preempted for ask %d, which does not wait", describe(victims[0]), decisions[0].For).As(rule.Severe)
	}
	return c.claiming(a, victims, claimant)
}

// judgeVictim passes a victim that is for nobody in particular if it could be for any waiting ask, or for none.
func (a *audit) judgeVictim(c *check, victim *books.Ask, claimantID int64) (first *rule.Violation) {
	claimants := a.Asks(books.Waiting)
	if claimantID != 0 {
		claimants = slices.DeleteFunc(claimants, func(ask *books.Ask) bool { return ask.ID != claimantID })
	} else if len(claimants) == 0 || isExcess(victim) {
		return c.preempting(a, victim, nil)
	}
	for _, claimant := range slices.Backward(claimants) {
		first = c.preempting(a, victim, claimant)
		if first == nil {
			break
		}
	}
	return first
}

func (a *audit) has(feature target.Feature) bool { return a.capabilities.Has(feature) }

// declares is has for a feature that excuses something, and so counts only if it is listed.
func (a *audit) declares(feature target.Feature) bool {
	return slices.Contains(a.capabilities.Features, feature)
}

// violation is about the present step, and about a queue if that is not nil.
func (a *audit) violation(queue *books.Queue, kind, format string, args ...any) *rule.Violation {
	v := rule.Broken(a.index, kind, format, args...)
	if queue != nil {
		v.Spot.Subject = queue.Name
	}
	return v
}

func describe(ask *books.Ask) string {
	return fmt.Sprintf("ask %d (%v, in %s)", ask.ID, ask.Size, ask.Queue.Name)
}
