package planworld

import (
	"slices"
	"strings"

	"github.com/snag/snag/props/internal/rule"
	"github.com/snag/snag/props/internal/world"
	"github.com/snag/snag/props/scenario"
)

const (
	periodic       = "periodic"
	hugeAmounts    = "huge amounts"
	besideOneOff   = "beside a one-off"
	besidePeriodic = "beside a periodic"
	byAHair        = "by a hair"
)

// subjectOf returns the id and period of the reservation that a step asks for, if it does.
func subjectOf(step *scenario.Step) (id, period int64, asks bool) {
	r := reservationOf(step)
	if r != nil {
		return r.ID, r.Period, true
	}
	d := definitionOf(step)
	if d != nil {
		return d.ID, d.Period, true
	}
	return 0, 0, false
}

func traits(s scenario.Scenario, v rule.Violation) (names []string) {
	note := func(present bool, name string) {
		if present && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if v.Step < 0 || v.Step >= len(s.Steps) {
		return nil
	}
	lastID, _, lastAsks := subjectOf(&s.Steps[v.Step])
	for i := range v.Step + 1 {
		step := &s.Steps[i]
		switch id, period, asks := subjectOf(step); {
		case asks && lastAsks && id != lastID:
			note(period == 0, besideOneOff)
			note(period != 0, besidePeriodic)
		default:
			note(period != 0, periodic)
		}
		if step.Add == nil {
			note(i == v.Step, "on "+step.Kind())
			note(i != v.Step, "after "+step.Kind())
		}
		note(reservationOf(step) != nil && usesVcores(reservationOf(step)), "vcores")
	}
	note(max(s.Plan.Capacity.Memory, s.Plan.Capacity.Vcores) >= 1<<20, hugeAmounts)
	note(v.Severity == rule.Minor && v.Witness == nil, byAHair)
	slices.Sort(names)
	return names
}

// covers takes a failure for a variant of a simpler one that goes wrong in the same way, with two
// exceptions that point to other code: it shows on an update, or it is a refusal that needs nothing but a second one-off.
func covers(simple, other world.Symptom) bool {
	if family(simple) != family(other) {
		return false
	}
	if simple.Rule == refusalChangesNothing.Name {
		return true // there are many ways to be refused, and they say nothing about what was lost
	}
	few, many := withoutDetail(simple.Traits), withoutDetail(other.Traits)
	if slices.Contains(many, "on reserve") || slices.Contains(many, hugeAmounts) {
		many = append(many, byAHair) // neither can be magnified, so neither is known not to be marginal
	}
	blockedByAnother := other.Kind == wronglyRejected && len(few) == 0 && slices.Equal(many, []string{"several"})
	if blockedByAnother || slices.Contains(many, "on update") && !slices.Contains(few, "on update") {
		return false
	}
	return !slices.ContainsFunc(few, func(trait string) bool { return !slices.Contains(many, trait) })
}

// family joins the rules that report a limit passed, the two limits that are
// checked instant by instant, and all limits that only rounding at huge amounts gets past.
func family(s world.Symptom) string {
	switch {
	case !slices.Contains(acceptedOver[:], s.Kind):
		return s.Rule + ": " + s.Kind
	case slices.Contains(s.Traits, byAHair) && slices.Contains(s.Traits, hugeAmounts):
		return "imprecise"
	}
	return strings.Replace(s.Kind, "the instantaneous quota", "capacity", 1)
}

// withoutDetail forgets which of the reservations is the periodic one, and that a definition was a revised one.
func withoutDetail(traits []string) (names []string) {
	for _, trait := range traits {
		switch trait {
		case besideOneOff:
			names = append(names, "several")
		case besidePeriodic:
			names = append(names, "several", periodic)
		case "on revise":
			names = append(names, "on reserve")
		default:
			names = append(names, trait)
		}
	}
	return names
}
