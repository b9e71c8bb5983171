package rules

import (
	"cmp"
	"slices"

	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/props/internal/rule"
	"github.com/snag/snag/props/internal/worlds/schedworld/history"
	"github.com/snag/snag/props/target"
)

var onlyWhatWasAsked = rule.Rule{
	Name: "only-what-was-asked",
	Doc: "Every container answers a request, at its rounded size, and ends once and for a reason. " +
		"It starts at a heartbeat or schedule step. It ends when it finishes, is killed, or loses its node or its app, and never comes back. " +
		"What an app still wants is what it asked for less what it got. The memory calculator may do as it likes with vcores.",
	Check: func(run *rule.Run) *rule.Violation {
		h := history.Of(run)
		d := demand{History: h, wanted: map[int64][]target.Ask{}, seen: map[int64]bool{}, running: map[int64][]int64{}}
		return firstMoment(h, func(m *history.Moment) *rule.Violation {
			d.follow(m)
			v := cmp.Or(d.starts(m), d.ends(m), d.outstanding(m))
			d.followContainers(m)
			return v
		})
	},
}

var startsOnHeartbeatNode = rule.Rule{
	Name: "starts-on-heartbeat-node", PartOf: onlyWhatWasAsked.Name,
	Doc: "A heartbeat starts containers only on its own node. This is the part of only-what-was-asked that needs heartbeats.",
	Check: eachMoment(func(_ *history.History, m *history.Moment) *rule.Violation {
		return firstOf(m.Started, func(c *target.Container) *rule.Violation {
			if m.Heartbeat == nil || m.Heartbeat.Node == c.Node {
				return nil
			}
			return withoutHeartbeat(m, c)
		})
	}),
}

func withoutHeartbeat(m *history.Moment, c *target.Container) *rule.Violation {
	return rule.Broken(m.Index, "container without a heartbeat", "app %d got a container on node %d, whose heartbeat this is not", c.App, c.Node)
}

// demand is what each live app wants, worked out from the steps alone.
type demand struct {
	*history.History
	wanted map[int64][]target.Ask
	seen   map[int64]bool // containers
	// running has the ids of each app's containers other than its AM, in order.
	running map[int64][]int64
	// killed and justEnded are the containers and the apps that the present step ends.
	killed    history.Set
	justEnded []int64
}

func (d *demand) find(app, priority int64) *target.Ask {
	i := slices.IndexFunc(d.wanted[app], func(a target.Ask) bool { return a.Priority == priority })
	if i >= 0 {
		return &d.wanted[app][i]
	}
	return nil
}

func (d *demand) end(app int64) {
	delete(d.wanted, app)
	d.justEnded = append(d.justEnded, app)
}

func (d *demand) follow(m *history.Moment) {
	d.justEnded = d.justEnded[:0]
	switch {
	case m.Submit != nil:
		var master target.Ask
		if m.Submit.AM != nil {
			master = target.Ask{Count: 1, Size: target.Size(d.Sizes.Round(*m.Submit.AM))}
		}
		d.wanted[m.Submit.App] = []target.Ask{master}
	case m.Ask != nil && d.wanted[m.Ask.App] != nil:
		if d.find(m.Ask.App, m.Ask.Priority) == nil {
			d.wanted[m.Ask.App] = append(d.wanted[m.Ask.App], target.Ask{Priority: m.Ask.Priority})
		}
		ask := d.find(m.Ask.App, m.Ask.Priority)
		ask.Count, ask.Size = m.Ask.Count, target.Size(d.Sizes.Round(m.Ask.Resource))
	case m.Stop != nil:
		d.end(m.Stop.App)
	}
	d.killed = history.SetOf(m.After.Killed)
	if m.Leave == nil && len(d.killed) == 0 {
		return
	}
	for i := range m.Before.Containers {
		c := &m.Before.Containers[i]
		if c.AM && d.killedOrLost(m, c) {
			d.end(c.App)
		}
	}
}

func (d *demand) followContainers(m *history.Moment) {
	for _, c := range m.ChangedContainers.Old {
		if at, found := slices.BinarySearch(d.running[c.App], c.ID); found {
			d.running[c.App] = slices.Delete(d.running[c.App], at, at+1)
		}
	}
	for _, c := range m.ChangedContainers.New {
		if !c.AM {
			at, _ := slices.BinarySearch(d.running[c.App], c.ID)
			d.running[c.App] = slices.Insert(d.running[c.App], at, c.ID)
		}
	}
}

// killedOrLost reports whether the step kills a container or removes its node.
func (d *demand) killedOrLost(m *history.Moment, c *target.Container) bool {
	return m.Leave != nil && m.Leave.Node == c.Node || d.killed.Has(c.ID)
}

func (d *demand) starts(m *history.Moment) *rule.Violation {
	for _, c := range m.Started {
		ask := d.find(c.App, c.Priority)
		switch {
		case d.seen[c.ID]:
			return rule.Broken(m.Index, "container came back", "container %d of app %d is running, and its id was used before", c.ID, c.App).As(rule.Severe)
		case m.Heartbeat == nil && m.Schedule == nil:
			return withoutHeartbeat(m, &c)
		case ask == nil || ask.Count == 0:
			return rule.Broken(m.Index, "container nobody asked for", "app %d got a container at priority %d, where it wanted no more", c.App, c.Priority).As(rule.Severe)
		case !near(d.Calculator, ask.Vector(), c.Vector(), resource.Vector{}):
			return rule.Broken(m.Index, "container of the wrong size", "app %d got %v at priority %d, where its request rounds to %v", c.App, c.Vector(), c.Priority, ask.Vector())
		}
		d.seen[c.ID] = true
		ask.Count--
	}
	return nil
}

func (d *demand) ends(m *history.Moment) *rule.Violation {
	var finished history.Set
	if m.Finish != nil {
		oldestFirst := d.running[m.Finish.App]
		finished = oldestFirst[:min(int64(len(oldestFirst)), m.Finish.Count)]
	}
	for _, c := range m.Ended {
		if !finished.Has(c.ID) && d.wanted[c.App] != nil && !d.killedOrLost(m, &c) {
			return rule.Broken(m.Index, "container vanished", "container %d of app %d left node %d for no reason", c.ID, c.App, c.Node).As(rule.Severe)
		}
	}
	if m.Stop == nil && m.Leave == nil && len(m.After.Killed) == 0 && len(m.Ended) == len(finished) {
		return nil // nothing else is due
	}
	for i := range m.After.Containers {
		c := &m.After.Containers[i]
		if finished.Has(c.ID) || slices.Contains(d.justEnded, c.App) || d.killedOrLost(m, c) {
			return rule.Broken(m.Index, "container did not end", "container %d of app %d should have ended, and still holds %v", c.ID, c.App, c.Vector())
		}
	}
	return nil
}

func (d *demand) outstanding(m *history.Moment) *rule.Violation {
	if len(m.After.Apps) != len(d.wanted) {
		return rule.Broken(m.Index, "wrong apps are live", "%d apps are listed, but %d were submitted and have not ended", len(m.After.Apps), len(d.wanted)).As(rule.Severe)
	}
	for i := range m.After.Apps {
		a := &m.After.Apps[i]
		wanted := d.wanted[a.ID]
		if wanted == nil {
			return rule.Broken(m.Index, "wrong apps are live", "app %d has ended, and is still listed", a.ID).As(rule.Severe)
		}
		if wanted[0].Count > 0 {
			wanted = wanted[:1] // the rest waits for the AM
		}
		want, got := pendingOf(&target.App{Asks: wanted}), pendingOf(a)
		if !near(d.Calculator, want, got, resource.Vector{}) {
			return rule.Broken(m.Index, "demand is off", "app %d has %v pending, but what it asked for less what it got is %v", a.ID, got, want)
		}
	}
	return nil
}
