package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/props/internal/rule"
	"github.com/snag/snag/props/internal/world"
	"github.com/snag/snag/props/internal/worlds/schedworld/history"
	"github.com/snag/snag/props/internal/worlds/schedworld/model"
	"github.com/snag/snag/props/scenario"
	"github.com/snag/snag/props/target"
)

// The larger of these bounds the settling phase. Generated scenarios need a few hundred steps at most.
const maxSettlingSteps, maxSettlingStepsPerNode = 5000, 20

// A Settling is what happened when a scenario's cluster was left alone: round
// after round of a monitor step, heartbeats, and enough time for every wait
// and timeout to pass.
type Settling struct {
	// Run is the scenario with those steps added, or nil if the target does not take them.
	Run    *rule.Run
	Rounds int
	// Rest is the state in which nothing moved any more, or nil if it was not reached.
	Rest *target.Cluster
	// Churn is how many containers had been killed when preemption was taken to go on for ever, or 0.
	Churn int

	// demandIsConstant says that apps ask again for what is killed. That ends with Churn, at the step churnEnd.
	demandIsConstant bool
	churnEnd         int
	takesAllSteps    bool // of the kinds that settling plays
	history          *history.History
	last             *history.Moment
	state            *target.Cluster
	asks             []*scenario.Ask // of the scenario
}

// Settle leaves a run's cluster alone until it is at rest. It does so once for each run.
func Settle(run *rule.Run) *Settling { return rule.Shared(run, settle) }

// Settled returns the run with its settling steps, if the named rule judges those, and otherwise nil.
func Settled(run *rule.Run, name string) *rule.Run {
	if name != starvedAreServed.Name && name != fittingRequestIsPlaced.Name && name != preemptionStops.Name {
		return nil
	}
	s := Settle(run)
	if s.Rest != nil || s.Churn > 0 && s.Run.Err == nil {
		return s.Run
	}
	return nil
}

func settle(run *rule.Run) *Settling {
	h := history.Of(run)
	s := &Settling{history: h}
	if len(h.Moments) == 0 {
		return s
	}
	s.last = h.Visit(&h.Moments[len(h.Moments)-1])
	if len(s.last.After.Nodes) == 0 || s.last.After.Queues[0].Pending.IsZero() {
		return s // nobody is waiting
	}
	s.Run = run.Continue()
	if s.Run == nil {
		return s
	}
	s.takesAllSteps = !slices.ContainsFunc([]string{"monitor", "heartbeat", "advance", "ask"}, func(kind string) bool { return !world.Takes(run.Capabilities, kind) })
	s.state = s.Run.Reply(len(s.Run.Replies) - 1).Cluster
	if h.ValidateReply(s.state) != nil {
		return s
	}
	for i := range h.Moments {
		if h.Moments[i].Ask != nil {
			s.asks = append(s.asks, h.Moments[i].Ask)
		}
	}
	s.demandIsConstant = !s.mayFragment()
	// Any container may have to make way, and the room that it leaves be refilled, a few times over.
	mostKills, kills := 4*s.containersWanted()+8, 0
	// A claim needs a round to be noticed, one to warn and one to kill.
	for quiet := 0; quiet < 3; s.Rounds++ {
		before := s.Run.Keep(s.state)
		killed, ok := s.round(before)
		if !ok || h.ValidateReply(s.state) != nil {
			return s
		}
		kills += killed
		// An app's demand shows only once its AM runs, so the cluster may be fragmented now though it was not before.
		s.demandIsConstant = s.demandIsConstant && (killed == 0 || !s.mayFragment())
		if s.demandIsConstant && kills > mostKills {
			s.demandIsConstant, s.Churn, s.churnEnd = false, kills, len(s.Run.Replies)
		}
		quiet++
		if killed > 0 || !samePlacements(before, s.state) {
			quiet = 0
		}
		if s.state.Queues[0].Pending.IsZero() && len(s.state.Warned) == 0 && quiet > 0 {
			break // nobody is waiting
		}
	}
	s.Rest = s.state
	return s
}

func (s *Settling) containersWanted() int {
	n := len(s.state.Apps)
	for _, ask := range s.asks {
		n += int(ask.Count)
	}
	return n
}

func (s *Settling) do(step scenario.Step) bool {
	if len(s.Run.Replies)-s.last.Index > max(maxSettlingSteps, maxSettlingStepsPerNode*len(s.history.NodeSizes)) || !s.takesAllSteps && !world.Takes(s.Run.Capabilities, step.Kind()) {
		return false
	}
	reply, ok := s.Run.Extend(step)
	if !ok {
		return false
	}
	s.state = reply.Cluster
	return true
}

func (s *Settling) round(before *target.Cluster) (kills int, ok bool) {
	if !s.do(scenario.Step{Monitor: &struct{}{}}) {
		return 0, false
	}
	killed := s.state.Killed
	victims := history.FindContainers(before, killed)
	for _, id := range killed {
		c := victims[id]
		if s.demandIsConstant && c != nil && !s.askAgain(c) {
			return 0, false
		}
	}
	c := s.Run.Capabilities
	schedules := model.PrefersSchedule(c) || !s.history.Has(model.Heartbeats) && model.TakesSchedule(c)
	// Nodes take turns, as in a real cluster, until a whole turn starts nothing.
	for running := -1; running != len(s.state.Containers); {
		running = len(s.state.Containers)
		if schedules && !s.do(scenario.Step{Schedule: &struct{}{}}) {
			return 0, false
		}
		for _, n := range before.Nodes {
			if !schedules && !s.do(scenario.Step{Heartbeat: &scenario.NodeRef{Node: n.ID}}) {
				return 0, false
			}
		}
	}
	return len(killed), s.do(scenario.Step{Advance: &scenario.Advance{By: s.pause()}})
}

// pause is long enough for every wait and timeout, yet never so long that the
// capacity scheduler forgets a warning.
func (s *Settling) pause() int64 {
	p := s.history.Preemption
	if !s.history.Has(model.SharePreemption) {
		return p.Wait
	}
	pause := p.Wait + heartbeatAllowance + p.Recheck
	for _, q := range s.last.Settings {
		pause = max(pause, q.MinTimeout, q.FairTimeout)
	}
	return pause
}

func (s *Settling) askAgain(c *target.Container) bool {
	a := history.FindApp(s.state, c.App)
	for _, earlier := range slices.Backward(s.asks) {
		if a == nil || earlier.App != c.App || earlier.Priority != c.Priority {
			continue
		}
		ask := *earlier
		ask.Count = 1
		for _, outstanding := range a.Asks {
			if outstanding.Priority == c.Priority {
				ask.Count += outstanding.Count
			}
		}
		return s.do(scenario.Step{Ask: &ask})
	}
	return true
}

func (s *Settling) mayFragment() bool {
	return s.history.Has(model.GuaranteePreemption) && fragmented(s.history, s.state)
}

// fragmented reports whether capacity preemption, which ignores placement, may
// free room that its claimant cannot use. It cannot when all containers are
// one size and everything else is a whole number of them.
func fragmented(h *history.History, state *target.Cluster) bool {
	var size resource.Vector
	for i := range h.Moments {
		m := &h.Moments[i]
		var asked *scenario.Resource
		switch {
		case m.Ask != nil && history.FindApp(state, m.Ask.App) != nil:
			asked = &m.Ask.Resource
		case m.Submit != nil && m.Submit.AM != nil && history.FindApp(state, m.Submit.App) != nil:
			asked = m.Submit.AM
		default:
			continue
		}
		rounded := h.Sizes.Round(*asked)
		if !size.IsZero() && !near(h.Calculator, size, rounded, resource.Vector{}) {
			return true
		}
		size = rounded
	}
	if size.IsZero() {
		return false
	}
	whole := func(v resource.Vector) bool {
		return near(h.Calculator, v, size.Times(v.Memory/size.Memory), resource.Vector{})
	}
	for i, q := range state.Queues {
		// Where queues even out what lies above their guarantees, an ideal may be half a container.
		if i > 0 && (h.Preemption.Balance || !h.IsLeaf(i)) && !h.Calculator.Fits(q.Used.Add(q.Pending), q.Guaranteed) {
			return true
		}
	}
	return size != model.FloorTo(size, h.Sizes.Step) ||
		slices.ContainsFunc(state.Nodes, func(n target.Node) bool { return !whole(h.NodeSizes[n.ID]) }) ||
		slices.ContainsFunc(state.Queues, func(q target.Queue) bool { return !whole(q.Guaranteed) || !whole(q.Max) })
}

var preemptionStops = rule.Rule{
	Name: "preemption-stops",
	Doc: "Under constant demand, preemption stops. While the cluster settles, apps ask again for each container that is killed. " +
		"Capacity preemption ignores placement, so it is excused where containers differ in size or do not divide the nodes, guarantees, maxima or ideals.",
	Check: func(run *rule.Run) *rule.Violation {
		s := Settle(run)
		if s.Churn == 0 {
			return nil
		}
		return rule.Broken(s.last.Index, "preemption never stops", "left alone under constant demand, the cluster went on preempting: %d kills among at most %d containers; %s",
			s.Churn, s.containersWanted(), s.describeChurn()).As(rule.Severe)
	},
}

// describeChurn tells who lost containers while demand was constant, who waited, and who got the room.
func (s *Settling) describeChurn() string {
	h := history.Of(s.Run)
	if _, err := h.Validate(); err != nil {
		return "meanwhile " + err.Error()
	}
	var events []string
	for i := s.last.Index + 1; i < s.churnEnd; i++ {
		m := h.Visit(&h.Moments[i])
		before := viewBefore(h, m)
		for _, c := range m.Ended {
			events = append(events, before.describe(c.App)+" is preempted"+strings.Replace(before.whoWaits(c.App), "; ", ", ", 1))
		}
		for _, c := range m.Started {
			events = append(events, before.describe(c.App)+" gets the room")
		}
	}
	events = slices.Compact(events)
	cycle, times := repeatingTail(events)
	if times == 0 {
		return "most recently: " + strings.Join(events[max(0, len(events)-4):], " → ")
	}
	return fmt.Sprintf("this cycle came round %d times: %s → again", times, strings.Join(cycle, " → "))
}
