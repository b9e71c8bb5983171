package hadoop

import (
	"bytes"
	"cmp"
	_ "embed"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"text/template"
	"unicode/utf16"

	"golang.org/x/mod/semver"

	"github.com/snag/snag/internal/cli"
	"github.com/snag/snag/props/internal/check"
	"github.com/snag/snag/props/internal/rule"
	"github.com/snag/snag/props/scenario"
)

//go:embed junit.java.tmpl
var junitSource string

// A junitWriter turns plan findings into tests for one release's source tree.
type junitWriter struct{ version string }

// A junitTest is what the template needs. Every string but Story is Java.
type junitTest struct {
	// Jupiter is JUnit 5, to which Hadoop moved in 3.5.
	Jupiter                                      bool
	Class                                        string
	Story, Settings, Statements                  []string
	Plan                                         *scenario.Plan
	Calculator, Policy, Capacity, Maximum, Agent string
}

// Uses reports whether the test needs the helper whose call starts so.
func (t junitTest) Uses(call string) bool {
	return slices.ContainsFunc(t.Statements, func(statement string) bool { return strings.Contains(statement, call) })
}

var word = regexp.MustCompile(`[A-Za-z0-9]+`)

func (w junitWriter) attach(stem string, run *rule.Run, v rule.Violation) map[string][]byte {
	p := run.Scenario.Plan
	if p == nil {
		return nil
	}
	test := junitTest{
		Jupiter: semver.Compare(semver.MajorMinor("v"+w.version), "v3.5") >= 0,
		Class:   "Test", Plan: p, Statements: statements(run, v),
		Calculator: "DefaultResourceCalculator",
		Policy:     "NoOverCommitPolicy", Capacity: javaResource(p.Capacity),
		Maximum: javaResource(*cmp.Or(p.MaxAllocation, &scenario.Resource{Memory: math.MaxInt32, Vcores: math.MaxInt32})),
	}
	if p.Calculator == "dominant" {
		test.Calculator = "DominantResourceCalculator"
	}
	for _, part := range word.FindAllString(stem, -1) {
		test.Class += strings.ToUpper(part[:1]) + part[1:]
	}
	for line := range strings.SplitSeq(check.Wrap(fmt.Sprintf("Found by Snag in Hadoop %s. At %s: %s", w.version, check.Where(v), v.Message)), "\n") {
		// Java reads \u000a as the end of a line even in a comment.
		test.Story = append(test.Story, strings.ReplaceAll(cli.Printable(line), `\`, `\\`))
	}
	if p.Policy.Name == scenario.CapacityOverTime {
		const set = `conf.set("yarn.scheduler.capacity.root.plan.%s", "%v");`
		test.Policy, test.Settings = "CapacityOverTimePolicy", []string{
			fmt.Sprintf(set, "reservation-window", p.Policy.Window),
			fmt.Sprintf(set, "instantaneous-max-capacity", p.Policy.Instantaneous),
			fmt.Sprintf(set, "average-capacity", p.Policy.Average),
		}
	}
	if test.Uses("agent.") {
		test.addAgent(*cmp.Or(p.Agent, &scenario.Agent{Name: scenario.AlignedThenGreedy, Smoothness: 10}))
	}
	var java bytes.Buffer
	if err := template.Must(template.New("").Parse(junitSource)).Execute(&java, test); err != nil {
		panic(err) // The template and its data are both ours.
	}
	return map[string][]byte{test.Class + ".java": java.Bytes()}
}

func (t *junitTest) addAgent(agent scenario.Agent) {
	t.Settings = append(t.Settings, fmt.Sprintf("conf.setBoolean(ReservationAgent.FAVOR_EARLY_ALLOCATION, %t);", !agent.Latest))
	switch agent.Name {
	case scenario.Greedy:
		t.Agent = "new GreedyReservationAgent()"
	case scenario.Aligned:
		t.Agent = fmt.Sprintf("new IterativePlanner(new StageExecutionIntervalByDemand(),\n"+
			"        new StageAllocatorLowCostAligned(%d, %t), %[2]t)", agent.Smoothness, !agent.Latest)
	default:
		t.Agent = "new AlignedPlannerWithGreedy()"
		t.Settings = append(t.Settings, fmt.Sprintf("conf.setInt(AlignedPlannerWithGreedy.SMOOTHNESS_FACTOR, %d);", agent.Smoothness))
	}
}

func javaResource(r scenario.Resource) string {
	return fmt.Sprintf("Resource.newInstance(%d, %d)", r.Memory, r.Vcores)
}

// javaLongs lists numbers, marking those that Java would not read as an int.
func javaLongs(numbers ...int64) string {
	words := make([]string, len(numbers))
	for i, n := range numbers {
		words[i] = fmt.Sprint(n)
		if n != int64(int32(n)) {
			words[i] += "L"
		}
	}
	return strings.Join(words, ", ")
}

// javaString quotes text in ASCII. Octal escapes are used where they reach, since Java
// expands a Unicode escape of a quote or a newline before it reads the literal.
func javaString(text string) string {
	var quoted strings.Builder
	for _, unit := range utf16.Encode([]rune(text)) {
		switch {
		case unit > 0xff:
			fmt.Fprintf(&quoted, `\u%04x`, unit)
		case unit < ' ' || unit > '~' || unit == '"' || unit == '\\':
			fmt.Fprintf(&quoted, `\%03o`, unit)
		default:
			quoted.WriteByte(byte(unit))
		}
	}
	return `"` + quoted.String() + `"`
}
