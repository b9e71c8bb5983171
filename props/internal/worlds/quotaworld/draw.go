package quotaworld

import (
	"fmt"
	"slices"

	"github.com/snag/snag/props/books"
	"github.com/snag/snag/props/internal/chart"
	"github.com/snag/snag/props/internal/rule"
	"github.com/snag/snag/props/internal/worlds/quotaworld/rules"
	"github.com/snag/snag/props/scenario"
)

// draw plots, step by step, each resource of each leaf that has a request and of the queue that a violation is about.
// A violation found at rest is drawn with the settling that led to it.
func draw(run *rule.Run, violation *rule.Violation) (panels []chart.Panel) {
	at := -1
	if violation != nil {
		at = violation.Step
		settled := rules.Settled(run, violation.Rule)
		if settled != run {
			run, at = settled, len(settled.Replies)-1
		}
	}
	var asked scenario.Amounts
	shown := map[string]bool{}
	for _, step := range run.Scenario.Steps {
		if step.Request != nil {
			asked, shown[step.Request.Queue] = asked.Add(step.Request.Size), true
		}
	}
	for _, q := range run.Scenario.Filled().Quota.Queues {
		blamed := violation != nil && (violation.Spot.Subject == q.Name || violation.Spot.Subject == "" && shown[q.Name])
		if !blamed && !shown[q.Name] {
			continue
		}
		for _, resource := range asked {
			panel := drawQueue(run, q.Name, resource.Name)
			if blamed {
				panel.Marks = append(panel.Marks, chart.Mark{From: int64(at + 1), Label: violation.Kind, Violation: true})
			}
			panels = append(panels, panel)
		}
	}
	return panels
}

func drawQueue(run *rule.Run, name, resource string) chart.Panel {
	panel := chart.Panel{Title: name + ": " + resource, Unit: resource, Steps: true, From: 1, To: int64(len(run.Replies) + 1), Series: []chart.Series{
		{Name: "used"}, {Name: "waiting", Role: chart.Request}, {Name: "guarantee", Role: chart.Limit}, {Name: "maximum", Role: chart.Limit},
	}}
	if resource == "memory" {
		panel.Unit = "MB"
	}
	replay(run, func(m *moment) {
		q, x := m.Queue(name), int64(m.index+1)
		outside := func(ask *books.Ask) bool { return !q.Contains(ask.Queue) }
		var waiting int64
		for _, ask := range slices.DeleteFunc(m.Asks(books.Waiting), outside) {
			waiting += ask.Size.Of(resource)
		}
		for i, y := range []int64{q.Used.Of(resource), waiting, q.Guaranteed.Of(resource), q.Max.Of(resource)} {
			points := &panel.Series[i].Points
			if len(*points) == 0 && y != 0 || len(*points) > 0 && (*points)[len(*points)-1].Y != float64(y) {
				*points = append(*points, chart.Point{X: x, Y: float64(y)})
			}
		}
		victims := len(slices.DeleteFunc(m.decided[books.Preempt], outside))
		if victims > 0 {
			panel.Marks = append(panel.Marks, chart.Mark{From: x, Label: fmt.Sprint(victims, " preempted")})
		}
	})
	panel.Series = slices.DeleteFunc(panel.Series, func(s chart.Series) bool { return s.Role == chart.Limit && s.Points == nil })
	return panel
}
