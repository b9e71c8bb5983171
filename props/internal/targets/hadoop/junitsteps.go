package hadoop

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/snag/snag/props/internal/rule"
	"github.com/snag/snag/props/internal/worlds/planworld"
	"github.com/snag/snag/props/scenario"
	"github.com/snag/snag/props/target"
)

// statements returns the body of a JUnit test that fails for as long as the violation stands.
func statements(run *rule.Run, v rule.Violation) (java []string) {
	if replaysVariant(v) {
		run = rule.PlayLocally(*v.Witness, planworld.World.Reference)
		v = rule.Violation{Step: len(run.Scenario.Steps) - 1}
	}
	right := run.Reference().Replies
	for i, step := range run.Scenario.Steps[:v.Step+1] {
		switch {
		case i < v.Step && definitionOf(step) != nil && run.Replies[i].Verdict == scenario.Invalid:
			// It changed nothing, and was probably stopped before it reached the agent.
		case i < v.Step:
			// An agent may place otherwise than the reference, and rightly get other answers from then on.
			java = append(java, assertion(step, run.Replies[i])...)
		case v.Rule == "refusal-changes-nothing":
			java = append(java, "Resource before = "+javaLoad(v.Spot.From)+";",
				`if (!verdict(() -> `+change(step)+`).equals("accepted")) {`, "  assertEquals(before, "+javaLoad(v.Spot.From)+");", "}")
		case v.Rule == "placement-satisfies-definition":
			java = append(java, assertion(step, run.Replies[i])...)
			java = append(java, fmt.Sprintf("assertNotEquals(%s, placement(%d));", javaPlacement(run.Replies[i].Planning), definitionOf(step).ID))
		case v.Rule == "places-what-fits":
			java = append(java, assertion(step, target.Reply{Verdict: scenario.Accepted})...)
		case strings.HasPrefix(v.Rule, "within-"):
			java = append(java, assertion(step, target.Reply{Verdict: scenario.Rejected})...)
		default:
			java = append(java, assertion(step, right[i])...)
		}
	}
	if v.Rule == "delete-undoes-add" || v.Rule == "holds-what-it-accepts" {
		java = append(java, audit(run.Scenario, v)...)
	}
	return java
}

// audit checks the load at the violation's instant, now and after deleting each reservation in turn.
func audit(s scenario.Scenario, v rule.Violation) (java []string) {
	load := scenario.Step{Load: &scenario.Instant{At: v.Spot.From}}
	s.Steps = s.Steps[: v.Step+1 : v.Step+1]
	extra := []scenario.Step{load}
	for _, r := range reservations(s) {
		extra = append(extra, scenario.Step{Delete: &scenario.Ref{ID: r.ID}}, load)
	}
	s.Steps = append(s.Steps, extra...)
	for i, reply := range rule.PlayLocally(s, planworld.World.Reference).Replies[v.Step+1:] {
		java = append(java, assertion(extra[i], reply)...)
	}
	return java
}

// assertion plays a step and requires the reply.
func assertion(step scenario.Step, reply target.Reply) []string {
	equal := func(want, got string) string { return "assertEquals(" + want + ", " + got + ");" }
	lists := *cmp.Or(reply.Planning, &target.Planning{})
	switch {
	case step.Load != nil:
		return []string{equal(javaResource(*reply.Resource), javaLoad(step.Load.At))}
	case step.Held != nil:
		return []string{fmt.Sprintf("if (plan.getReservationById(id(%s)) != null) {", javaLongs(step.Held.ID)), "  " + equal(javaResource(*reply.Resource),
			fmt.Sprintf("plan.getReservationById(id(%s)).getResourcesAtTime(%s)", javaLongs(step.Held.ID), javaLongs(step.Held.At))), "}"}
	case step.SetCapacity != nil:
		return []string{"plan.setTotalCapacity(" + javaResource(*step.SetCapacity) + ");"}
	case step.List != nil:
		return []string{equal(javaIDs(lists.Listed), fmt.Sprintf("ids(plan.getReservations(null, new ReservationInterval(%s), %s))",
			javaLongs(step.List.From, step.List.To), javaString(step.List.User)))}
	case step.Replan != nil:
		return removal(step.Replan.At, "replan("+javaLongs(step.Replan.Window)+");", lists.Evicted)
	case step.Archive != nil:
		return removal(step.Archive.At, "plan.archiveCompletedReservations(now);", lists.Archived)
	}
	return []string{equal(javaString(string(reply.Verdict)), "verdict(() -> "+change(step)+")")}
}

func removal(at int64, call string, ids []int64) []string {
	return []string{"{",
		"  Set<ReservationAllocation> gone = new HashSet<>(plan.getAllReservations());",
		"  now = " + javaLongs(at) + ";",
		"  " + call,
		"  gone.removeAll(plan.getAllReservations());",
		"  assertEquals(" + javaIDs(ids) + ", ids(gone));", "}"}
}

// change returns the call that asks for a verdict.
func change(step scenario.Step) string {
	const wrap = "\n        "
	d := definitionOf(step)
	if d != nil {
		var stages []string
		for _, s := range d.Stages {
			stages = append(stages, "{"+javaLongs(s.Memory, s.Vcores, s.Containers, s.Gang, s.Duration)+"}")
		}
		verb := "create"
		if step.Revise != nil {
			verb = "update"
		}
		return fmt.Sprintf("agent.%sReservation(id(%s), %s, plan,%sdefinition(%s, ReservationRequestInterpreter.R_%s, new long[][] {%s}))",
			verb, javaLongs(d.ID), javaString(d.User), wrap, javaLongs(d.Arrival, d.Deadline, d.Period),
			strings.ToUpper(strings.ReplaceAll(d.Interpreter, "-", "_")), strings.Join(stages, ", "))
	}
	r := reservationOf(step)
	if r == nil {
		return "plan.deleteReservation(id(" + javaLongs(step.Delete.ID) + "))"
	}
	start, end := r.Span()
	if r.Period > 0 {
		end = min(end, start+r.Period)
	}
	var intervals []string
	for _, in := range nonZero(folded(r)) {
		intervals = append(intervals, "{"+javaLongs(in.From, in.To, in.Memory, in.Vcores)+"}")
	}
	isRecovering := ""
	if step.Add != nil {
		isRecovering = ", false"
	}
	return fmt.Sprintf("plan.%sReservation(%sallocation(%s, %s, %s, new long[][] {%s})%s)", step.Kind(), wrap,
		javaLongs(r.ID), javaString(r.User), javaLongs(r.Period, start, end), strings.Join(intervals, ", "), isRecovering)
}

func javaLoad(at int64) string { return "plan.getTotalCommittedResources(" + javaLongs(at) + ")" }

// javaIDs and javaPlacement spell values as Java's toString does.
func javaIDs(ids []int64) string {
	return javaString(strings.ReplaceAll(fmt.Sprint(slices.Sorted(slices.Values(ids))), " ", ", "))
}

func javaPlacement(placed *target.Planning) string {
	var entries []string
	for _, in := range cmp.Or(placed, &target.Planning{}).Intervals {
		entries = append(entries, fmt.Sprintf("[%d, %d]=<memory:%d, vCores:%d>", in.From, in.To, in.Memory, in.Vcores))
	}
	return javaString("{" + strings.Join(entries, ", ") + "}")
}
