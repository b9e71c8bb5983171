package planworld

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/snag/snag/core/plan"
	"github.com/snag/snag/core/policy"
	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/props/internal/rule"
	"github.com/snag/snag/props/internal/world"
	"github.com/snag/snag/props/scenario"
	"github.com/snag/snag/props/target"
)

// A warp is a bug in front of the reference: it may change the setup, or answer a step itself.
type warp struct {
	Reference
	config func(*plan.Config)
	add    func(*plan.Plan, plan.Reservation) error
	update func(*plan.Plan, plan.Reservation) error
	delete func(*plan.Plan, int64) error
}

func (w warp) Add(r plan.Reservation) error    { return or(w.add, (*plan.Plan).Add)(w.Plan, r) }
func (w warp) Update(r plan.Reservation) error { return or(w.update, (*plan.Plan).Update)(w.Plan, r) }
func (w warp) Delete(id int64) error           { return or(w.delete, (*plan.Plan).Delete)(w.Plan, id) }

func or[T any](own, usual func(*plan.Plan, T) error) func(*plan.Plan, T) error {
	if own != nil {
		return own
	}
	return usual
}

func (w warp) play(t *testing.T, text string) *rule.Run {
	t.Helper()
	s, err := scenario.Parse("test", strings.NewReader(text))
	require.NoError(t, err)
	tgt := target.New(world.Everything("warp", "plan"), Start(func(config plan.Config) (_ Plan, err error) {
		if w.config != nil {
			w.config(&config)
		}
		w.Reference, err = NewReference(config)
		return w, err
	}))
	session, err := tgt.Open(t.Context())
	require.NoError(t, err)
	bench := rule.Bench{Capabilities: tgt.Capabilities, Session: session, Reference: startReference, Admits: func(scenario.Scenario) error { return nil }}
	return bench.Play(s)
}

const crowded = `
plan: {capacity: {memory: 4, vcores: 4}, max_period: 10, policy: {name: capacity-over-time, window: 2, instantaneous: 75}}
steps:
  - add: {id: 1, user: a, intervals: [{from: 0, to: 2, memory: 3, vcores: 3}]}
  - add: {id: 2, user: b, intervals: [{from: 1, to: 2, memory: 2, vcores: 2}]}
  - update: {id: 1, user: a, intervals: [{from: 5, to: 6, memory: 4, vcores: 4}]}`

func refuseIf(test func(plan.Reservation) bool) func(*plan.Plan, plan.Reservation) error {
	return func(p *plan.Plan, r plan.Reservation) error {
		if test(r) {
			return plan.ErrRejected
		}
		return p.Add(r)
	}
}

func TestEachRuleCatchesItsBugAndPassesTheReference(t *testing.T) {
	roomier := warp{config: func(c *plan.Config) { c.Capacity = resource.Vector{Memory: 8, Vcores: 8} }}
	for _, c := range []struct {
		rule rule.Rule
		bug  warp
		step int
		says string
	}{
		{agreesWithReference, roomier, 1, "want rejected (the plan would hold 5 MB over [1, 2), which is 1 MB more than its capacity of 4 MB), got accepted"},
		{withinCapacity, roomier, 1, "1 MB more than its capacity of 4 MB"},
		{withinQuota, warp{config: func(c *plan.Config) { c.Policy = policy.NoOverCommit{} }}, 2, "1 MB more than the limit, 75% of 4 MB"},
		{refusalChangesNothing, warp{update: func(p *plan.Plan, r plan.Reservation) error { _ = p.Delete(r.ID); return p.Add(r) }},
			2, "refused, yet the load at time 0 went from 3 MB and 3 vcores to 0 MB and 0 vcores"},
		{deleteUndoesAdd, warp{delete: func(*plan.Plan, int64) error { return nil }}, 2, "after the last step, on delete of reservation 1"},
		{deleteUndoesAdd, warp{delete: func(*plan.Plan, int64) error { return plan.ErrInvalid }}, 2, "was answered invalid"},
		{holdsWhatItAccepts, warp{add: func(p *plan.Plan, r plan.Reservation) error { r.Intervals[0].To++; return p.Add(r) }}, 0, "the load at time 2"},
		{unchangedUpdateAccepted, warp{update: func(*plan.Plan, plan.Reservation) error { return plan.ErrRejected }}, 2, "to what it already is was rejected"},
		{shiftChangesNothing, warp{add: refuseIf(func(r plan.Reservation) bool { return r.End > 1<<31 })}, 0, "ms later"},
		{scalingChangesNothing, warp{add: refuseIf(func(r plan.Reservation) bool { return r.Intervals[0].Amount.Memory > 1000 })}, 0, "amounts by 1024"},
	} {
		t.Run(c.rule.Name, func(t *testing.T) {
			assert.Nil(t, c.rule.Check(warp{}.play(t, crowded)))
			v := c.rule.Check(c.bug.play(t, crowded))
			require.NotNil(t, v)
			assert.Equal(t, c.step, v.Step)
			assert.Contains(t, v.Message, c.says)
		})
	}
}

func TestRulesMindTheirPreconditions(t *testing.T) {
	for name, text := range map[string]string{
		"over a lowered capacity": crowded + `
  - set_capacity: {memory: 1, vcores: 1}
  - add: {id: 3, user: b, intervals: [{from: 2, to: 3, memory: 0, vcores: 0}]}`,
		"no room to shift or scale": crowded + `
  - add: {id: 3, user: b, intervals: [{from: 9223372036854775806, to: 9223372036854775807, memory: 3, vcores: 3}]}`,
		"a negative time that a shift would make valid": crowded + `
  - add: {id: 3, user: b, intervals: [{from: -1, to: 0, memory: 1, vcores: 1}]}`,
	} {
		for _, r := range World.Rules {
			assert.Nil(t, r.Check(warp{}.play(t, text)), "%s, rule %s", name, r.Name)
		}
	}
}

func TestAnErrorOfOneUnitIsMinor(t *testing.T) {
	lenient := func(capacity func(int64) int64) warp {
		return warp{config: func(c *plan.Config) {
			c.Capacity = resource.Vector{Memory: capacity(c.Capacity.Memory), Vcores: capacity(c.Capacity.Vcores)}
		}}
	}
	assert.Equal(t, rule.Minor, checkAgreement(lenient(func(n int64) int64 { return n + 1 }).play(t, crowded)).Severity)
	assert.Equal(t, rule.Minor, checkAgreement(lenient(func(n int64) int64 { return n - 1 }).play(t, crowded)).Severity)
	assert.Equal(t, rule.Severe, checkAgreement(lenient(func(n int64) int64 { return n * 2 }).play(t, crowded)).Severity)
	assert.Equal(t, rule.Ordinary, checkAgreement(lenient(func(n int64) int64 { return n / 2 }).play(t, crowded)).Severity)
}

func TestWhichSymptomsAreVariants(t *testing.T) {
	refused := func(traits ...string) world.Symptom {
		return world.Symptom{Rule: agreesWithReference.Name, Kind: "rejected although it fits", Traits: traits}
	}
	assert.True(t, covers(refused(), refused(periodic, "vcores")))
	assert.True(t, covers(refused(periodic), refused(besidePeriodic)))
	assert.False(t, covers(refused(periodic), refused("vcores")))
	assert.False(t, covers(refused(), refused("on update")))
	assert.False(t, covers(refused(), refused(besideOneOff)))
	assert.False(t, covers(refused(), world.Symptom{Rule: agreesWithReference.Name, Kind: acceptedOver[policy.Capacity]}))
}
