package explain

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/props/scenario"
)

// A Wait is what happens when a queue asks for its guarantee while the others have filled the cluster, and no container ends by itself.
type Wait struct {
	// Milliseconds is when the queue last gained something.
	Milliseconds int64           `json:"milliseconds"`
	Gets         resource.Vector `json:"gets"`
	// Complete says that it got its guarantee, in whole containers.
	Complete bool `json:"complete"`
	// Why says why it did not, in a few words.
	Why string `json:"why,omitempty"`
	// Gains holds each time at which its memory changed.
	Gains []Gain `json:"-"`
}

// A Gain is the memory that a queue holds from a time on.
type Gain struct{ At, Memory int64 }

// maxRounds bounds the rounds of preemption. With Hadoop's defaults a queue is served in about 60.
const maxRounds = 2000

func (e *explainer) findWait(q *Queue) error {
	size := e.layout.usual[0]
	// The claimant's containers are the largest of which its guarantee holds several.
	claimed := e.task
	at := slices.IndexFunc(e.layout.usual, func(s resource.Vector) bool { return e.containersIn(q, s) >= 8 })
	if at >= 0 {
		claimed = e.layout.usual[at]
	}
	if claimed != size && !e.rules.fit.Fits(size, e.usual) {
		q.Notes = append(q.Notes, fmt.Sprintf("its wait may be shorter than shown: so large a cluster is filled with containers of %s, which is coarse for this queue", e.size(size)))
	}
	var fitting int64
	for _, node := range e.layout.nodes {
		fitting += e.rules.fit.Count(node, claimed)
	}
	wanted := max(1, min(e.containersIn(q, claimed), fitting))

	p := e.start(withOneAppPerQueue(e.setup()))
	for _, other := range e.open {
		if other != q.Name {
			p.ask(p.submit(other, nil), 1, e.rules.fit.Count(e.total, size), size)
		}
	}
	p.updateShares()
	p.place()
	p.updateShares()
	app := p.submit(q.Name, nil)
	p.ask(app, 1, wanted, claimed)

	wait, clock := &Wait{}, e.newClock(q.Name)
	for round := 0; p.err == nil; round++ {
		p.place()
		held, count := p.held(app)
		if held != wait.Gets {
			wait.Gets, wait.Milliseconds, wait.Gains = held, p.now, append(wait.Gains, Gain{p.now, held.Memory})
		}
		wait.Complete = count >= wanted
		next, ok := clock.next()
		if wait.Complete || !ok {
			break
		}
		if round == maxRounds || p.now-wait.Milliseconds > clock.longestStall {
			wait.Why = "preemption goes on, but gives it nothing more"
			break
		}
		p.advanceTo(next)
		p.monitor()
		clock.after(p.now, len(p.state.Warned), len(p.state.Killed))
	}
	if !wait.Complete {
		wait.Why = cmp.Or(wait.Why, e.whyIncomplete(q.Name, wait))
	}
	q.Wait = wait
	q.add("wait", p.evidence(e.heading("How long does %s wait for its guarantee on a full cluster? %s.\n"+
		"One app stands for all the users of a queue, so the limits on users and on the number of apps are lifted.", q.Name, q.WaitText())))
	return p.err
}

// containersIn counts the containers that the guarantee holds. The fair policy guarantees memory only.
func (e *explainer) containersIn(q *Queue, size resource.Vector) int64 {
	guarantee := q.Guarantee
	if guarantee.Vcores == 0 {
		guarantee.Vcores = q.Most.Vcores
	}
	return e.rules.fit.Count(guarantee.Min(q.Most), size)
}

// A clock holds the times at which a round of preemption could do something. The rounds between them are left out.
type clock struct {
	due []int64
	// These are the delays from a round that warned, and from one that killed, to the rounds that follow up.
	afterWarning, afterKill []int64
	// longestStall is how long to go on while the queue gains nothing.
	longestStall int64
}

const (
	defaultMonitorInterval = 3000
	// fairHeartbeats is the time that the fair scheduler allows a claimant after a kill.
	fairHeartbeats = 4000
	stalledCycles  = 10
)

func (e *explainer) newClock(queue string) *clock {
	if !e.preempts() {
		return &clock{}
	}
	if e.config.Capacity != nil {
		interval := cmp.Or(e.config.MonitorInterval, defaultMonitorInterval)
		wait := max(1, divideUp(e.config.Capacity.Preemption.Wait, interval)) * interval
		// A round that only drops reservations reports nothing, so the second round is always played.
		return &clock{due: []int64{0, interval}, afterWarning: []int64{wait}, afterKill: []int64{interval}, longestStall: stalledCycles * (wait + interval)}
	}
	p, leaf := e.config.Fair.Preemption, e.fairQueue(queue)
	recheck := p.Wait + fairHeartbeats + p.Recheck
	c := &clock{due: []int64{0}, afterWarning: []int64{p.Wait, recheck}}
	for _, timeout := range []int64{leaf.MinTimeout, leaf.FairTimeout} {
		if timeout >= 0 {
			c.due = append(c.due, timeout, timeout+recheck)
		}
	}
	c.longestStall = slices.Max(c.due) + stalledCycles*recheck
	return c
}

func (c *clock) next() (time int64, ok bool) {
	if len(c.due) == 0 {
		return 0, false
	}
	slices.Sort(c.due)
	c.due = slices.Compact(c.due)
	time, c.due = c.due[0], c.due[1:]
	return time, true
}

func (c *clock) after(now int64, warned, killed int) {
	add := func(delays []int64) {
		for _, delay := range delays {
			c.due = append(c.due, now+delay)
		}
	}
	if warned > 0 {
		add(c.afterWarning)
	}
	if killed > 0 {
		add(c.afterKill)
	}
}

func (e *explainer) preempts() bool {
	f := e.config.Fair
	if f != nil {
		return f.Preemption != nil && f.Preemption.Enabled
	}
	p := e.config.Capacity.Preemption
	return p != nil && p.Enabled && !p.ObserveOnly
}

func (e *explainer) fairQueue(name string) scenario.FairQueue {
	for _, q := range e.config.Fair.Queues {
		if q.Name == name {
			return q
		}
	}
	return scenario.NewFairQueue(name)
}

// whyIncomplete states the settings at which preemption stops. It does not claim which of them did.
func (e *explainer) whyIncomplete(queue string, wait *Wait) string {
	if !e.preempts() {
		return "preemption is off"
	}
	if e.config.Capacity != nil {
		p := e.config.Capacity.Preemption
		why := fmt.Sprintf("preemption spares protected queues, and those up to %v%% over their guarantee", p.DeadZone)
		budget := float64(e.total.Memory) * float64(p.PerRound) / float64(100*scenario.One)
		if wait.Milliseconds == 0 && budget < float64(e.layout.usual[0].Memory) {
			why = fmt.Sprintf("a round may preempt %v%% of the cluster, which is less than one container", p.PerRound)
		}
		return why
	}
	leaf := e.fairQueue(queue)
	switch {
	case leaf.FairTimeout >= 0:
		return fmt.Sprintf("preemption spares protected queues, needs a cluster that is over %v%% used, and stops at the queue's threshold", e.config.Fair.Preemption.Utilization)
	case leaf.MinTimeout >= 0:
		return "there is no fairSharePreemptionTimeout, so preemption stops at minResources"
	}
	return "no preemption timeout is set"
}
