package schedworld

import (
	"fmt"
	"slices"

	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/internal/sched/queuetree"
	"github.com/snag/snag/props/internal/chart"
	"github.com/snag/snag/props/internal/rule"
	"github.com/snag/snag/props/internal/worlds/schedworld/history"
	"github.com/snag/snag/props/internal/worlds/schedworld/model"
	"github.com/snag/snag/props/internal/worlds/schedworld/rules"
	"github.com/snag/snag/props/scenario"
	"github.com/snag/snag/props/target"
)

// draw plots each leaf that has an app, and the queue that a violation is about: usage
// and demand against what it is promised, with preemptions marked. A violation found at
// rest is drawn with the settling that led to it.
func draw(run *rule.Run, violation *rule.Violation) []chart.Panel {
	var panels []chart.Panel
	for i, step := range run.Scenario.Steps {
		if step.Round != nil {
			panels = append(panels, drawRound(run, i, violation)...)
		}
	}
	at := -1
	if violation != nil {
		at = violation.Step
		settled := rules.Settled(run, violation.Rule)
		if settled != nil {
			run, at = settled, len(settled.Replies)-1
		}
	}
	h := history.Of(run)
	if _, err := h.Validate(); err != nil || len(h.Moments) == 0 {
		return panels
	}
	for queue, name := range h.Names {
		blamed := violation != nil && violation.Spot.Subject == name
		if !blamed && !slices.ContainsFunc(h.Moments, func(m history.Moment) bool { return m.Submit != nil && h.Leaf(m.Submit.App) == queue }) {
			continue
		}
		for _, kind := range kindsOf(h) {
			panel := drawQueue(h, queue, kind, blamed && violation.Rule == "queue-max")
			if at >= 0 && at < len(h.Moments) && concerns(violation, name) {
				x := position(h, &h.Moments[at])
				panel.Marks = append(panel.Marks, chart.Mark{From: x, To: x, Label: violation.Kind, Violation: true})
			}
			panels = append(panels, panel)
		}
	}
	return panels
}

func concerns(v *rule.Violation, leaf string) bool {
	return v.Spot.Subject == "" || queuetree.Within(leaf, v.Spot.Subject)
}

var kindNames = map[resource.Kind]string{resource.Memory: "memory", resource.Vcores: "vcores"}

// kindsOf lists the resources that the scheduler shares out.
func kindsOf(h *history.History) []resource.Kind {
	if h.Calculator == model.MemoryOnly || h.Has(model.FairShares) && h.Initial[0].Policy == model.ByMemory {
		return []resource.Kind{resource.Memory}
	}
	return []resource.Kind{resource.Memory, resource.Vcores}
}

// timeless reports whether the clock never moves, so that steps make the better axis.
func timeless(h *history.History) bool { return h.Moments[len(h.Moments)-1].Now == 0 }

func position(h *history.History, m *history.Moment) int64 {
	if timeless(h) {
		return int64(m.Index + 1)
	}
	return m.Now
}

func set(series *chart.Series, x, y int64) {
	points := series.Points
	if len(points) > 0 && points[len(points)-1].X == x {
		points = points[:len(points)-1]
	}
	n := len(points)
	if n == 0 || points[n-1].Y != float64(y) {
		points = append(points, chart.Point{X: x, Y: float64(y)})
	}
	series.Points = points
}

func drawQueue(h *history.History, queue int, kind resource.Kind, withMax bool) chart.Panel {
	panel := chart.Panel{Title: h.Names[queue] + ": " + kindNames[kind], Unit: kind.Unit(), Steps: timeless(h), From: position(h, &h.Moments[0])}
	used, pending, promised := chart.Series{Name: "used"}, chart.Series{Name: "pending", Role: chart.Request}, chart.Series{Name: "guarantee", Role: chart.Limit}
	most := chart.Series{Name: "maximum", Role: chart.Limit}
	if h.Has(model.FairShares) {
		promised.Name = "fair share"
	}
	for m := range h.All() {
		x, q := position(h, m), m.After.Queues[queue]
		set(&used, x, q.Used.Of(kind))
		set(&pending, x, q.Pending.Of(kind))
		set(&promised, x, q.Guaranteed.Add(q.Share).Of(kind))
		limit := h.Max(m, queue)
		if limit != nil {
			set(&most, x, limit.Of(kind))
		}
		for _, event := range []struct {
			verb string
			ids  []int64
		}{{"warned", m.After.Warned}, {"killed", m.After.Killed}} {
			n := countIn(h, m.Before, queue, event.ids)
			if n > 0 {
				panel.Marks = append(panel.Marks, chart.Mark{From: x, To: x, Label: fmt.Sprintf("%d %s", n, event.verb)})
			}
		}
		panel.To = x + 1
	}
	if !panel.Steps {
		panel.To += max(1000, panel.To/4/1000*1000) - 1 // so that the last state shows
	}
	panel.Series = []chart.Series{used, pending, promised}
	if withMax {
		panel.Series = append(panel.Series, most)
	}
	return panel
}

func countIn(h *history.History, state *target.Cluster, leaf int, ids []int64) (n int) {
	for _, c := range history.FindContainers(state, ids) {
		if h.Leaf(c.App) == leaf {
			n++
		}
	}
	return n
}

// drawRound plots each leaf of a snapshot before the round, and without its victims.
func drawRound(run *rule.Run, step int, violation *rule.Violation) (panels []chart.Panel) {
	reply, x := run.Replies[step], int64(step)
	var id int64
	for i, q := range run.Scenario.Steps[step].Round.Queues {
		var used, taken resource.Vector
		victims := 0
		for _, group := range q.Containers {
			for range group.Count {
				id++
				used = used.Add(resource.Vector(group.Resource))
				if slices.Contains(reply.Warned, id) {
					taken, victims = taken.Add(resource.Vector(group.Resource)), victims+1
				}
			}
		}
		if used.IsZero() && q.Pending == (scenario.Resource{}) {
			continue
		}
		for _, kind := range kindsOf(history.Of(run)) {
			flat := func(v resource.Vector) []chart.Point { return []chart.Point{{X: x, Y: float64(v.Of(kind))}} }
			panel := chart.Panel{Title: q.Name + ": " + kindNames[kind], Unit: kind.Unit(), Steps: true, From: x, To: x + 2, Series: []chart.Series{
				{Name: "used", Points: append(flat(used), chart.Point{X: x + 1, Y: float64(used.Sub(taken).Of(kind))})},
				{Name: "pending", Role: chart.Request, Points: flat(resource.Vector(q.Pending))},
				{Name: "guarantee", Role: chart.Limit, Points: flat(resource.Vector(q.Guaranteed))},
				{Name: "ideal", Role: chart.Limit, Points: flat(reply.Queues[i].Ideal)},
			}}
			if victims > 0 {
				panel.Marks = append(panel.Marks, chart.Mark{From: x + 1, Label: fmt.Sprintf("%d warned", victims)})
			}
			if violation != nil && violation.Step == step && concerns(violation, q.Name) {
				panel.Marks = append(panel.Marks, chart.Mark{From: x + 1, Label: violation.Kind, Violation: true})
			}
			panels = append(panels, panel)
		}
	}
	return panels
}
