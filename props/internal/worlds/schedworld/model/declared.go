package model

import (
	"slices"

	"github.com/snag/snag/props/scenario"
	"github.com/snag/snag/props/target"
)

// declarable lists what a target has only if it declares a feature, or declares nothing.
var declarable = []struct {
	name target.Feature
	Feature
}{
	{target.UserLimits, UserLimits}, {target.AMs, AMs | AMLimits | AMShares}, {target.AppLimits, AppLimits},
	{target.Heartbeats, Heartbeats}, {target.Reservations, Reservations}, {target.Backfill, Backfill},
	{target.DeadZone, DeadZone}, {target.RoundBudget, RoundBudget}, {target.Warnings, Warnings},
	{target.YARNOrder, YARNOrder}, {target.YARNPreemption, YARNPreemption},
}

// OfTarget is Of without the features that a target lacks. A scenario with a schedule step is judged as one without heartbeats.
func OfTarget(c target.Capabilities, s scenario.Scenario) *Model {
	m := Of(s.Setup)
	for _, d := range declarable {
		if !c.Has(d.name) {
			m.Feature &^= d.Feature
		}
	}
	if slices.ContainsFunc(s.Steps, func(step scenario.Step) bool { return step.Schedule != nil }) {
		m.Feature &^= Heartbeats
	}
	return m
}

// TakesSchedule reports whether a target may be sent schedule steps: it lists them, or lists no steps and has no heartbeats.
func TakesSchedule(c target.Capabilities) bool {
	if c.Steps == nil {
		return !c.Has(target.Heartbeats)
	}
	return slices.Contains(c.Steps, "schedule")
}

// TakesHeartbeat is TakesSchedule for heartbeat steps.
func TakesHeartbeat(c target.Capabilities) bool {
	if c.Steps == nil {
		return c.Has(target.Heartbeats)
	}
	return slices.Contains(c.Steps, "heartbeat")
}

// PrefersSchedule reports whether a target is to get a schedule step where another would get heartbeats.
func PrefersSchedule(c target.Capabilities) bool {
	return TakesSchedule(c) && (!c.Has(target.Heartbeats) || !TakesHeartbeat(c))
}
