package rules

import (
	"slices"

	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/props/internal/rule"
	"github.com/snag/snag/props/internal/worlds/schedworld/history"
	"github.com/snag/snag/props/internal/worlds/schedworld/model"
	"github.com/snag/snag/props/target"
)

// heartbeatAllowance is the time, in ms, that the fair scheduler adds to wait and recheck before it looks at a claimant again.
const heartbeatAllowance = 4000

// claims is what can be known from outside about the fair scheduler's preemption. Replies show victims but
// not claimants, and a scheduler may start an app's timeout at any look at it, so each fact has two bounds.
type claims struct {
	monitors []monitorStep
	// mayHoldRoom marks the heartbeats, by step, of nodes on which room may be held for a claimant.
	mayHoldRoom map[int]bool
	// owedRoom gives, by step, the claim that a heartbeat must serve because its victims are gone.
	owedRoom map[int]nodeClaim
}

// A monitorStep is one look at who is starved.
type monitorStep struct {
	*history.Moment
	view
	utilization float64
	// claimants are the apps that may be owed a whole container, and whose turn it may be.
	claimants []claimant
	// tooSoon is an app that would be a claimant if recheck had passed, or 0.
	tooSoon int64
	// undisturbed says that no earlier claim can still be open.
	undisturbed bool
	// overdue is a container that runs on although its wait is over, or nil.
	overdue  *target.Container
	warnedAt int64
}

// A claimant is an app and the memory that it is owed.
type claimant struct {
	*target.App
	most int64
	// The least that it is owed of its fair share and of its queue's minimum. Both are 0 unless its turn has surely come.
	leastOfShare, leastOfMinimum int64
}

// A nodeClaim is who room on a node was preempted for. The app is 0 if that is not clear.
type nodeClaim struct {
	app int64
	ask target.Ask
}

// A timer bounds how long an app or queue has been short.
type timer struct {
	lastSatisfied int64 // at a monitor step
	shortSince    int64 // at every step since a monitor step, or model.None
}

func (t *timer) look(now int64, mayBeShort, isShort, looked bool) {
	if looked && !mayBeShort {
		t.lastSatisfied = now
	}
	if !looked || !isShort {
		t.shortSince = model.None
	} else if t.shortSince == model.None {
		t.shortSince = now
	}
}

func (t *timer) expired(now, timeout int64) (maybe, surely bool) {
	return timeout != model.None && now-t.lastSatisfied >= timeout, timeout != model.None && t.shortSince != model.None && now-t.shortSince >= timeout
}

type appTimers struct {
	timer
	earliestTurn, latestTurn int64
}

type claimTracker struct {
	claims
	*history.History
	apps     map[int64]*appTimers
	queues   []timer
	warnedAt map[int64]int64
	victims  map[int64]int       // how many warned containers run, by node
	open     map[int64]nodeClaim // by node
	// named lists the open claims that name an app, and perhaps some that have closed.
	named []nodeClaim
}

func claimsOf(run *rule.Run) *claims {
	return rule.Shared(run, func(run *rule.Run) *claims {
		h := history.Of(run)
		if !h.Has(model.SharePreemption) || !h.Preemption.Enabled {
			return &claims{}
		}
		t := &claimTracker{
			claims: claims{mayHoldRoom: map[int]bool{}, owedRoom: map[int]nodeClaim{}}, History: h,
			apps: map[int64]*appTimers{}, queues: slices.Repeat([]timer{{shortSince: model.None}}, len(h.Names)),
			warnedAt: map[int64]int64{}, victims: map[int64]int{}, open: map[int64]nodeClaim{},
		}
		for m := range h.All() {
			t.follow(m)
		}
		return &t.claims
	})
}

func (t *claimTracker) timersOf(app int64) *appTimers {
	if t.apps[app] == nil {
		t.apps[app] = &appTimers{timer: timer{shortSince: model.None}}
	}
	return t.apps[app]
}

func (t *claimTracker) follow(m *history.Moment) {
	v := viewAfter(t.History, m)
	for _, c := range m.Ended {
		if _, warned := t.warnedAt[c.ID]; warned {
			t.victims[c.Node]--
		}
	}
	switch {
	case m.Monitor != nil:
		t.monitor(v, m)
		return
	case m.Advance != nil:
		return
	case m.Submit != nil:
		t.timersOf(m.Submit.App).lastSatisfied = m.Now
	case m.Leave != nil:
		delete(t.open, m.Leave.Node)
	case m.Heartbeat != nil:
		t.heartbeat(m)
		if len(m.Started) == 0 {
			return
		}
	}
	for i := range v.Apps {
		_, owed := v.shareOwed(&v.Apps[i], model.Down)
		if !owed || m.Reconfigure != nil {
			t.timersOf(v.Apps[i].ID).shortSince = model.None
		}
	}
	for q := range t.queues {
		if v.shortfall(q).Memory == 0 || m.Reconfigure != nil {
			t.queues[q].shortSince = model.None
		}
	}
	t.named = slices.DeleteFunc(t.named, func(claim nodeClaim) bool {
		a := history.FindApp(m.After, claim.app)
		lapsed := a == nil || wanted(a, claim.ask.Priority) == 0
		if lapsed {
			t.forgetClaimant(claim)
		}
		return lapsed
	})
}

// forgetClaimant leaves the nodes of a claim open, for nobody in particular.
func (t *claimTracker) forgetClaimant(lapsed nodeClaim) {
	for node, claim := range t.open {
		if claim == lapsed {
			t.open[node] = nodeClaim{}
		}
	}
}

func (t *claimTracker) heartbeat(m *history.Moment) {
	node := m.Heartbeat.Node
	claim, open := t.open[node]
	if !open {
		return
	}
	t.mayHoldRoom[m.Index] = true
	if t.victims[node] > 0 {
		if slices.ContainsFunc(m.Started, func(c target.Container) bool { return c.App == claim.app }) {
			t.open[node] = nodeClaim{}
		}
		return
	}
	if claim.app != 0 {
		t.owedRoom[m.Index] = claim
	}
	delete(t.open, node)
}

// shareOwed returns the memory that an app lacks of the threshold of its fair share, and whether it counts as short.
func (v view) shareOwed(a *target.App, round func(resource.Vector, float64) resource.Vector) (memory int64, short bool) {
	settings := &v.settings[v.Leaf(a.ID)]
	due := round(a.Share, settings.Threshold).Min(a.Used.Add(pendingOf(a)))
	if !settings.Below(v.total, a.Used, due) {
		return 0, false
	}
	return max(0, due.Memory-a.Used.Memory), true
}

// minimumOwed returns the least memory that an app is owed of its queue's minimum. The queue's other apps may come first.
func (v view) minimumOwed(a *target.App) int64 {
	leaf := v.Leaf(a.ID)
	return v.shortfall(leaf).Memory - (v.Queues[leaf].Pending.Memory - pendingOf(a).Memory)
}

// aboveUtilization reports whether enough of the cluster is in use for preemption to start.
func (v view) aboveUtilization() (percent float64, maybe, surely bool) {
	percent = 100 * model.Largest(v.total, v.Queues[0].Used)
	sign := compareClearly(percent, v.Preemption.Utilization, floatError)
	return percent, sign >= 0 && percent > 0, sign > 0
}

func (t *claimTracker) monitor(v view, m *history.Moment) {
	step := monitorStep{Moment: m, view: v, undisturbed: len(t.open) == 0}
	for i := range v.Containers {
		at, warned := t.warnedAt[v.Containers[i].ID]
		step.undisturbed = step.undisturbed && !warned
		if warned && m.Now-at >= t.Preemption.Wait {
			step.overdue, step.warnedAt = &v.Containers[i], at
		}
	}
	step.overdue = copyOf(step.overdue)
	var mayLook, looks bool
	step.utilization, mayLook, looks = v.aboveUtilization()
	for q := range t.queues {
		shortfall := v.shortfall(q)
		t.queues[q].look(m.Now, !shortfall.IsZero(), shortfall.Memory > 0, looks)
	}
	for i := range v.Apps {
		t.lookAt(&step, &v.Apps[i], mayLook, looks)
	}
	t.openClaims(&step)
	t.monitors = append(t.monitors, step)
}

func (t *claimTracker) lookAt(step *monitorStep, a *target.App, mayLook, looks bool) {
	now, leaf, timers := step.Now, t.Leaf(a.ID), t.timersOf(a.ID)
	most, mayBeShort := step.shareOwed(a, model.Up)
	least, isShort := step.shareOwed(a, model.Down)
	timers.look(now, mayBeShort, isShort, looks)
	if !mayLook || !waits(a) {
		return
	}
	c, starved := claimant{App: a}, false
	maybe, surely := timers.expired(now, step.settings[leaf].FairTimeout)
	if maybe && mayBeShort {
		c.most, starved = most+most>>20, true // with float32's error
	}
	if surely {
		c.leastOfShare = least - least>>20
	}
	maybe, surely = t.queues[leaf].expired(now, step.settings[leaf].MinTimeout)
	if maybe && !step.shortfall(leaf).IsZero() {
		c.most, starved = max(c.most, step.shortfall(leaf).Memory), true
	}
	if surely {
		c.leastOfMinimum = step.minimumOwed(a)
	}
	switch {
	case !starved:
		return
	case now < timers.earliestTurn:
		step.tooSoon = a.ID
		return
	case now < timers.latestTurn:
		c.leastOfShare, c.leastOfMinimum = 0, 0
	}
	timers.latestTurn = now + t.Preemption.Wait + heartbeatAllowance + t.Preemption.Recheck
	if len(c.coveredAsks()) > 0 {
		c.App = copyOf(a)
		step.claimants = append(step.claimants, c)
	}
}

// coveredAsks lists the requests of which the claimant may be owed a whole container.
func (c claimant) coveredAsks() []target.Ask {
	return slices.DeleteFunc(slices.Clone(c.Asks), func(ask target.Ask) bool { return ask.Memory > c.most })
}

// openClaims notes the nodes on which a monitor step may have claimed room: those with new victims, or with enough free.
func (t *claimTracker) openClaims(step *monitorStep) {
	var sole nodeClaim
	if len(step.claimants) == 1 && len(step.Warned) > 0 {
		c := step.claimants[0]
		t.timersOf(c.ID).earliestTurn = step.Now + t.Preemption.Wait + t.Preemption.Recheck
		if len(c.coveredAsks()) == 1 {
			sole = nodeClaim{c.ID, c.coveredAsks()[0]}
			t.named = append(t.named, sole)
		}
	}
	newVictims := map[int64]bool{} // by node
	for id, c := range history.FindContainers(step.Cluster, step.Warned) {
		newVictims[c.Node] = true
		if _, warnedBefore := t.warnedAt[id]; !warnedBefore {
			t.victims[c.Node]++
		}
	}
	for _, id := range step.Warned {
		t.warnedAt[id] = step.Now
	}
	var covered []target.Ask
	for _, c := range step.claimants {
		covered = append(covered, c.coveredAsks()...)
	}
	for i := range step.Nodes {
		n := &step.Nodes[i]
		_, alreadyOpen := t.open[n.ID]
		hasVictims := newVictims[n.ID]
		switch {
		case hasVictims && !alreadyOpen:
			t.open[n.ID] = sole
		case hasVictims || step.hasRoomFor(n, covered):
			t.open[n.ID] = nodeClaim{}
		}
	}
}

func (v view) hasRoomFor(n *target.Node, asks []target.Ask) bool {
	return slices.ContainsFunc(asks, func(ask target.Ask) bool { return ask.Vector().Fits(v.free(n)) })
}
