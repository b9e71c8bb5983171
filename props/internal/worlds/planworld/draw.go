package planworld

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/core/timeline"
	"github.com/snag/snag/props/internal/chart"
	"github.com/snag/snag/props/internal/rule"
	"github.com/snag/snag/props/scenario"
)

const (
	// Users beyond these are drawn as one.
	mostUsersDrawn = 5
	// Periodic loads are drawn for at most this many laps of the shortest period.
	mostLapsDrawn = 96
)

// A snapshot is the plan as the target held it at one step, and that step's request.
type snapshot struct {
	ledger
	event
	step     int
	setup    *scenario.Plan
	from, to int64
}

// draw shows the step that went wrong, or else the last request.
func draw(run *rule.Run, v *rule.Violation) (panels []chart.Panel) {
	s := snapshotOf(run, v)
	kinds := []resource.Kind{resource.Memory}
	all := reservationsOf(&run.Scenario)
	if slices.ContainsFunc(all, usesVcores) {
		kinds = append(kinds, resource.Vcores)
	}
	hasQuotas := s.setup.Policy.Name == scenario.CapacityOverTime && s.asked.Reservation != nil
	alone := hasQuotas && !slices.ContainsFunc(slices.Collect(maps.Keys(s.users)), func(user string) bool {
		return user != s.asked.User && !s.users[user].IsZero()
	})
	for _, kind := range kinds {
		switch {
		case alone:
			panel := s.userPanel(kind, nil)
			panel.Series = append(panel.Series, s.limit("capacity", kind, 100*scenario.One))
			if v != nil {
				panel.Marks = s.mark(v)
			}
			panels = append(panels, panel)
		case hasQuotas:
			panels = append(panels, s.totalPanel(kind, v), s.userPanel(kind, v))
		default:
			panels = append(panels, s.totalPanel(kind, v))
		}
	}
	return panels
}

func snapshotOf(run *rule.Run, v *rule.Violation) *snapshot {
	events := historyOf(run)
	if v != nil {
		events = events[:min(len(events), v.Step+1)]
	}
	for v == nil && len(events) > 0 && events[len(events)-1].Load != nil {
		events = events[:len(events)-1]
	}
	s := &snapshot{setup: run.Scenario.Plan, event: event{Step: &scenario.Step{}, capacity: vector(run.Scenario.Plan.Capacity)}}
	if len(events) > 0 {
		s.event, s.step = events[len(events)-1], len(events)
	}
	live := events.live()
	for _, h := range live {
		// The request is drawn apart, and in place of the version that it would replace.
		replaced := s.Update != nil && h.ID == s.Update.ID
		if h.Reservation != s.asked.Reservation && !replaced && !s.overflows(h) {
			s.add(h)
		}
	}
	s.frame(append(live, s.asked), v)
	return s
}

// frame chooses the time to show: the one-offs, the violation and two laps of what repeats.
func (s *snapshot) frame(holdings []holding, v *rule.Violation) {
	s.from, s.to = math.MaxInt64, math.MinInt64
	var shortest, longest int64 = math.MaxInt64, 0
	for _, h := range holdings {
		if h.Reservation != nil && h.Period > 0 {
			shortest, longest = min(shortest, h.Period), max(longest, h.Period)
		} else if h.Reservation != nil {
			first, last := scenario.Reservation{Intervals: h.Intervals}.Span()
			s.from, s.to = min(s.from, first), max(s.to, last)
		}
	}
	focus := s.from
	if v != nil && v.Spot.From < v.Spot.To {
		s.from, s.to, focus = min(s.from, v.Spot.From), max(s.to, v.Spot.To), v.Spot.From
	}
	if s.from > s.to {
		s.from, s.to, focus = 0, 1, 0
	}
	if longest > 0 {
		most := product(shortest, mostLapsDrawn)
		s.from = max(s.from, min(focus, max(0, focus)-most/4))
		s.to = min(max(s.to, sum(max(0, s.from), product(longest, 2))), sum(max(0, s.from), most))
	}
}

func (s *snapshot) totalPanel(kind resource.Kind, v *rule.Violation) chart.Panel {
	panel := s.panel("All users", kind)
	names, others := slices.Sorted(maps.Keys(s.users)), &timeline.Load{}
	for i, name := range names {
		if i < mostUsersDrawn {
			panel.Series = append(panel.Series, s.series("user "+name, chart.Load, s.users[name], kind))
		} else if part, err := s.users[name].Between(max(0, s.from), s.to); err == nil {
			others.Add(part)
		}
	}
	if !others.IsZero() {
		panel.Series = append(panel.Series, s.series(fmt.Sprintf("%d more users", len(names)-mostUsersDrawn), chart.Load, others, kind))
	}
	panel.Series = append(append(panel.Series, s.request(kind)...), s.limit("capacity", kind, 100*scenario.One))
	if v != nil && (v.Spot.Subject == "" || s.asked.Reservation == nil) {
		panel.Marks = s.mark(v)
	}
	return panel
}

func (s *snapshot) userPanel(kind resource.Kind, v *rule.Violation) chart.Panel {
	user, policy := s.asked.User, s.setup.Policy
	panel := s.panel("User "+user, kind)
	own := s.users[user]
	if own != nil {
		panel.Series = append(panel.Series, s.series("user "+user, chart.Load, own, kind))
	}
	panel.Series = append(append(panel.Series, s.request(kind)...),
		s.limit(fmt.Sprintf("instantaneous quota (%v%%)", policy.Instantaneous), kind, policy.Instantaneous),
		s.limit(fmt.Sprintf("average quota (%v%% over %s)", policy.Average, chart.Duration(policy.Window)), kind, policy.Average))
	if v != nil && v.Spot.Subject != "" {
		panel.Marks = s.mark(v)
	}
	return panel
}

func (s *snapshot) panel(title string, kind resource.Kind) chart.Panel {
	return chart.Panel{Title: title, Unit: kind.Unit(), From: s.from, To: s.to}
}

// mark falls back on the request's own time for a violation that has no spot.
func (s *snapshot) mark(v *rule.Violation) []chart.Mark {
	from, to := v.Spot.From, v.Spot.To
	if from == to {
		if s.asked.Reservation == nil {
			return nil
		}
		from, to = scenario.Reservation{Intervals: s.asked.Intervals}.Span()
		period := s.asked.Period
		if period > 0 {
			from, to = s.from, s.to
		}
	}
	return []chart.Mark{{From: from, To: to, Label: v.Kind, Violation: true}}
}

func (s *snapshot) request(kind resource.Kind) []chart.Series {
	if s.asked.Reservation == nil {
		return nil
	}
	var load timeline.Load
	load.Add(s.asked.load())
	verdict := "refused"
	if s.accepted {
		verdict = "accepted"
	}
	return []chart.Series{s.series(fmt.Sprintf("step %d, %s", s.step, verdict), chart.Request, &load, kind)}
}

func (s *snapshot) limit(name string, kind resource.Kind, percent scenario.Decimal) chart.Series {
	level := float64(s.capacity.Of(kind)) * float64(percent) / float64(100*scenario.One)
	return chart.Series{Name: name, Role: chart.Limit, Points: []chart.Point{{X: s.from, Y: level}}}
}

func (s *snapshot) series(name string, role chart.Role, load *timeline.Load, kind resource.Kind) chart.Series {
	series := chart.Series{Name: name, Role: role}
	for t := s.from; t < s.to; {
		level, until := load.Stretch(t)
		series.Points, t = append(series.Points, chart.Point{X: t, Y: float64(level.Of(kind))}), max(until, t+1)
	}
	return series
}
