package yunikorn

import (
	"fmt"
	"go/format"
	"slices"
	"strconv"
	"strings"

	"github.com/snag/snag/internal/cli"
	"github.com/snag/snag/props/internal/check"
	"github.com/snag/snag/props/internal/rule"
	"github.com/snag/snag/props/internal/worlds/quotaworld/rules"
	"github.com/snag/snag/props/scenario"
)

// attachTest returns a Go test of one file that needs only YuniKorn. It fails while the scheduler makes the
// decisions that broke the rule. There is none for a scenario that is answered in two ways.
func attachTest(stem string, run *rule.Run, v rule.Violation) map[string][]byte {
	if v.Rule == "deterministic" {
		return nil
	}
	name, last := stem+"_test.go", v.Step
	if run.Err == nil {
		settled := rules.Settled(run, v.Rule)
		if settled != run {
			run, last = settled, len(settled.Replies)-1
		}
	}
	var text strings.Builder
	text.WriteString(fileHead + syncTimers)
	said, _, _ := strings.Cut(v.Message, "\n")
	for line := range strings.Lines(check.Wrap(cli.Printable(v.Label()+": "+said)) + "\n") {
		text.WriteString("// " + line)
	}
	fmt.Fprintf(&text, "//\n// Run it with Go 1.25 or later, from a checkout of yunikorn-core:\n//\n//\tgo test /path/to/%s\npackage snag\n\n", name)
	imports, driver := joinFiles(append([]string{"repeat.go"}, driverFiles...))
	setup := run.Scenario.Filled().Quota
	fmt.Fprintf(&text, "%s\nfunc TestFinding(t *testing.T) {\ns := settings{Preemption: %t, LateExit: %t, Delay: %d * time.Millisecond, Queues: %s}\nrepeat(t, s, func(a *attempt) {\n",
		imports, setup.Preemption.Enabled, setup.Preemption.LateExit, setup.Preemption.Delay, queuesLiteral(setup.Queues))
	for i, step := range run.Scenario.Steps[:last+1] {
		text.WriteString(call(step) + "\n")
		if i < len(run.Replies) {
			text.WriteString(comparison(run, i, step.Schedule != nil || i == last))
		}
	}
	if run.Err == nil { // A crash or a hang needs no assertion.
		fmt.Fprintf(&text, "if !a.differs%s {\na.Fatal(%q)\n}\n", wrongFigure(run, v), said)
	}
	text.WriteString("})\n}\n\n// The rest plays the Kubernetes shim, and is the same for every finding.\n" + driver)
	source, err := format.Source([]byte(text.String()))
	if err != nil {
		panic(err) // all that comes from the scenario is quoted
	}
	return map[string][]byte{name: source}
}

// joinFiles returns one import declaration for some of the adapter's files, and the rest of them.
func joinFiles(names []string) (imports, code string) {
	var standard, others []string
	for _, name := range names {
		_, rest, _ := strings.Cut(adapterFile(name), "import (\n")
		lines, rest, _ := strings.Cut(rest, "\n)\n")
		own, theirs, _ := strings.Cut(lines, "\n\n")
		standard, others, code = append(standard, strings.Split(own, "\n")...), append(others, strings.Split(theirs, "\n")...), code+rest
	}
	group := func(lines []string) string {
		return strings.Join(slices.Compact(slices.Sorted(slices.Values(lines))), "\n")
	}
	return "import (\n" + group(standard) + "\n" + group(others) + "\n)\n", code
}

func comparison(run *rule.Run, step int, evenIfNone bool) string {
	var quoted []string
	for _, d := range rules.Decisions(run.Replies[step].Report) {
		quoted = append(quoted, strconv.Quote(d.String()))
	}
	if quoted == nil && !evenIfNone {
		return ""
	}
	return "a.decided(" + strings.Join(quoted, ", ") + ")\n"
}

// wrongFigure returns the condition under which YuniKorn's books are still off, if that is what the violation is about.
func wrongFigure(run *rule.Run, v rule.Violation) string {
	right, ok := rules.RightTally(run, v)
	if !ok {
		return ""
	}
	figure := func(amounts scenario.Amounts) string {
		if amounts == nil {
			return ""
		}
		return amountsLiteral(slices.DeleteFunc(slices.Clone(amounts), func(a scenario.Amount) bool { return a.Quantity == 0 }))
	}
	return " && !a.counts(tally" + literal(
		"Node", fmt.Sprint(right.Node), "Queue", strconv.Quote(right.Queue), "App", fmt.Sprint(right.App), "User", strconv.Quote(right.User),
		"Used", figure(right.Used), "Waiting", figure(right.Waiting), "Exiting", figure(right.Exiting), "Free", figure(right.Free)) + ")"
}

func call(step scenario.Step) string {
	switch {
	case step.SetNode != nil:
		return fmt.Sprintf("a.setNode(%d, %s, %t)", step.SetNode.Node, amountsLiteral(step.SetNode.Size), step.SetNode.Cordoned)
	case step.Leave != nil:
		return fmt.Sprintf("a.leave(%d)", step.Leave.Node)
	case step.Request != nil:
		r := step.Request
		return "a.request(request" + literal(
			"Ask", fmt.Sprint(r.Ask), "Count", fmt.Sprint(r.Count), "App", fmt.Sprint(r.App), "Queue", strconv.Quote(r.Queue), "User", strconv.Quote(r.User),
			"Size", amountsLiteral(r.Size), "Priority", fmt.Sprint(r.Priority), "Gang", fmt.Sprint(r.Gang), "Node", fmt.Sprint(r.Node)) + ")"
	case step.Withdraw != nil:
		return fmt.Sprintf("a.withdraw(%d)", step.Withdraw.Ask)
	case step.Resize != nil:
		return fmt.Sprintf("a.resize(%d, %s)", step.Resize.Ask, amountsLiteral(step.Resize.Size))
	case step.Stop != nil:
		return fmt.Sprintf("a.stopApp(%d)", step.Stop.App)
	case step.Exit != nil:
		return "a.exit()"
	case step.Advance != nil:
		return fmt.Sprintf("a.advance(%d * time.Millisecond)", step.Advance.By)
	case step.Reconfigure != nil:
		return "a.must(a.reconfigure(" + queuesLiteral(step.Filled().Reconfigure.Quota) + "))"
	}
	return "a.must(a.schedule())"
}

// literal writes the braces of a struct from its fields' names and values in turn, without those that are zero.
func literal(namesAndValues ...string) string {
	var fields []string
	for pair := range slices.Chunk(namesAndValues, 2) {
		if !slices.Contains([]string{"", "0", "false", `""`}, pair[1]) {
			fields = append(fields, pair[0]+": "+pair[1])
		}
	}
	return "{" + strings.Join(fields, ", ") + "}"
}

func amountsLiteral(amounts scenario.Amounts) string {
	var entries []string
	for _, amount := range amounts {
		entries = append(entries, fmt.Sprintf("%q: %d", amount.Name, amount.Quantity))
	}
	return "amounts{" + strings.Join(entries, ", ") + "}"
}

func queuesLiteral(queues []scenario.QuotaQueue) string {
	limit := func(amounts scenario.Amounts) string {
		if len(amounts) == 0 {
			return ""
		}
		return amountsLiteral(amounts)
	}
	var text strings.Builder
	for _, q := range queues {
		text.WriteString(literal(
			"Name", strconv.Quote(q.Name), "Guaranteed", limit(q.Guaranteed), "Max", limit(q.Max), "UserMax", limit(q.UserMax),
			"MaxApps", fmt.Sprint(q.MaxApps), "Protected", fmt.Sprint(q.Protected), "Fence", fmt.Sprint(q.Fence)) + ",\n")
	}
	return "[]queue{\n" + text.String() + "}"
}
