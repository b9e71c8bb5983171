package scenario_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/snag/snag/props/scenario"
)

const clean = `# Why this file exists.
#
# And more.
version: 1
plan:
  capacity: {memory: 4096, vcores: 4}
  policy: {name: no-overcommit}
steps:
  - add: {id: 1, user: etl, period: 7200000, intervals: [{from: 0, to: 5400000, memory: 1536, vcores: 2}]}
    want: accepted
  - load: {at: 1772355600000}
    want: {memory: 0, vcores: 0}
  - delete: {id: 1}
`

func parse(t *testing.T, text string) scenario.Scenario {
	t.Helper()
	s, err := scenario.Parse("f.yaml", strings.NewReader(text))
	require.NoError(t, err)
	return s
}

func TestAFileIsWrittenAsItWasRead(t *testing.T) {
	s := parse(t, clean)
	assert.Equal(t, clean, s.String())
	assert.Equal(t, "plan", s.World())
	assert.Equal(t, "load", s.Steps[1].Kind())
	assert.Equal(t, 11, s.Steps[1].Line)
}

func TestJSONMayEscapeAnyCharacter(t *testing.T) {
	s := parse(t, `{"plan": {"capacity": {"memory": 1, "vcores": 1}, "policy": "no-overcommit"},
		"steps": [{"add": {"id": 1, "user": "\ud83d\ude00 \\ud83d\\ude00", "intervals": []}}]}`)
	assert.Equal(t, "\U0001F600 \\ud83d\\ude00", s.Steps[0].Add.User)
}

func TestOtherSpellingsGiveTheSameScenario(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	require.NoError(t, err)
	replaced := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	for name, text := range map[string]string{
		"CRLF":         replaced("\n", "\r\n"),
		"BOM":          "\ufeff" + clean,
		"UTF-16":       utf16,
		"markers":      replaced("version", "---\nversion") + "---\n",
		"no version":   replaced("version: 1\n", ""),
		"letter case":  replaced("no-overcommit", "No-Overcommit", "want: accepted", "Want: ACCEPTED", "plan:", "Plan:"),
		"underscores":  replaced("no-overcommit", "no_overcommit", "7200000", "7_200_000"),
		"short policy": replaced("{name: no-overcommit}", "NoOverCommit"),
		"defaults":     replaced("  policy", "  step: 1s\n  maxPeriod: 24h\n  policy"),
		"sizes":        replaced("4096", "4 gb", "1536", "1.5GiB", "vcores: 4", "vcores: 4 vcores"),
		"spans":        replaced("7200000", "2h", "5400000", "1h 30min"),
		"instants":     replaced("1772355600000", "2026-03-01T10:00:00+01:00"),
		"JSON numbers": replaced("4096", "4096.0", "7200000", "7.2e6", "id: 1", `id: "1"`),
		"aliases":      replaced("add: {id: 1", "add: {id: &first 1", "delete: {id: 1", "delete: {id: *first"),
		"JSON": `{"version": 1, "plan": {"capacity": {"memory": 4096, "vcores": 4}, "policy": {"name": "no-overcommit"}},
	"steps": [{"add": {"id": 1, "user": "etl", "period": 7200000, "intervals": [{"from": 0, "to": 5400000, "memory": 1536, "vcores": 2}]},
	"want": "accepted"}, {"load": {"at": 1772355600000}, "want": {"memory": 0, "vcores": 0}}, {"delete": {"id": 1}}]}`,
	} {
		t.Run(name, func(t *testing.T) {
			want, got := parse(t, clean), parse(t, text)
			want.Comment, got.Comment = "", ""
			assert.Equal(t, want.String(), got.String())
		})
	}
}

func TestAnErrorGivesTheLineWhatIsWrongAndWhatWasExpected(t *testing.T) {
	for _, c := range []struct{ old, new, want string }{
		{"user: etl", "usr: etl", `:9: steps.add: unknown field "usr"; expected id, user, period, start, end or intervals`},
		{"user: etl", "user:etl", `:9: steps.add: unknown field "user:etl" (YAML needs a space after a colon)`},
		{"user: etl", "user: ", ":9: steps.add.user: has no value; expected a name"},
		{"user: etl", "user: a, User: b", `:9: steps.add: "user" is given twice`},
		{"vcores: 4", "vcores: 1.5", `:6: plan.capacity.vcores: got "1.5"; expected a whole number of vcores`},
		{"4096", "010", `:6: plan.capacity.memory: "010" has a leading zero`},
		{"4096", "0x10", `:6: plan.capacity.memory: got "0x10"; expected whole MB, or a size such as 4GB`},
		{"4096", "4.000", `:6: plan.capacity.memory: the dot in "4.000" could mark decimals or thousands`},
		{"4096", "4,096", `:6: plan.capacity: unknown field "096" (a comma ends a value`},
		{"4096", "9223372036854775808", `:6: plan.capacity.memory: "9223372036854775808" is out of range`},
		{"4096", "90000000000000000GB", "is out of range"},
		{"4096", "4h", `got "4h"; expected whole MB`},
		{"4096", "-1", ":6: plan: capacity: -1 is out of range; expected at least 0"},
		{"4096", "[1]", ":6: plan.capacity.memory: got a list; expected whole MB"},
		{", vcores: 4", "", `:6: plan.capacity: "vcores" is missing`},
		{"7200000", "0.5ms", `:9: steps.add.period: got "0.5ms"; expected whole milliseconds`},
		{"1772355600000", "2026-03-01T09:00:00", ":11: steps.load.at: got \"2026-03-01T09:00:00\"; expected an RFC 3339 instant with its time and zone"},
		{"no-overcommit", "fifo", `:7: plan.policy.name: got "fifo"; expected no-overcommit or capacity-over-time`},
		{"no-overcommit", "no-overcommit, average: 50", `:7: plan.policy: "average" means nothing to no-overcommit`},
		{"no-overcommit", "capacity-over-time, average: 100.5", ":7: plan.policy.average: 100.5 is out of range; expected at most 100"},
		{"no-overcommit", "capacity-over-time, average: 0.00001", "expected a percentage from 0 to 100 with at most four decimals"},
		{"no-overcommit", "capacity-over-time, window: 0", ":7: plan.policy.window: 0 is out of range; expected at least 1"},
		{"want: accepted", "want: yes", `:10: steps.want: got "yes"; expected accepted, rejected or invalid`},
		{"version: 1", "version: 2", ":4: version: got 2; expected 1"},
		{"- delete: {id: 1}", "- want: accepted", ":13: steps: expected add, update, delete"},
		{"- delete: {id: 1}", "- {delete: {id: 1}, load: {at: 0}}", ":13: steps: delete and load are both here"},
		{"  policy", "\tpolicy", "YAML is indented with spaces, not tabs"},
		{"version: 1", "version:\u00a01", "line 4 holds a non-breaking space"},
		{"  - delete: {id: 1}\n", "---\nversion: 1\n", ":14: a second document starts here"},
		{"etl", "\xff", ":9: not YAML or JSON: "},
		{"4096", strings.Repeat("[", 100), ":6: not YAML or JSON: exceeded max depth of 64"},
		{clean, "# nothing\n", ":1: there is nothing here"},
		{clean, "version: 1\nsteps: []\n", ":1: expected plan"},
	} {
		_, err := scenario.Parse("f.yaml", strings.NewReader(strings.Replace(clean, c.old, c.new, 1)))
		assert.ErrorContains(t, err, c.want, "with %q for %q", c.new, c.old)
	}
}

func TestAliasBombsAreRefused(t *testing.T) {
	laughs := "a0: &a0 [x]\n"
	for i := 1; i < 30; i++ {
		laughs += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d, *a%[2]d]\n", i, i-1)
	}
	_, err := scenario.Parse("f.yaml", strings.NewReader(laughs))
	assert.ErrorContains(t, err, `f.yaml:1: unknown field "a0"`)

	intervals := "&i {from: 0, to: 1, memory: 1, vcores: 1}" + strings.Repeat(", *i", 300)
	_, err = scenario.Parse("f.yaml", strings.NewReader(clean+"  - &s {add: {id: 2, intervals: ["+intervals+"]}}\n"+strings.Repeat("  - *s\n", 300)))
	assert.Regexp(t, `^f.yaml:\d+: .*aliases expand to more than the limit`, err)
}

func TestARequestThatIsMerelyInvalidIsAGoodFile(t *testing.T) {
	s := parse(t, clean+"  - add: {id: -1, period: -5, intervals: [{from: 3, to: -2, memory: -1, vcores: 0}]}\n  - add: {id: 0}\n")
	assert.Equal(t, s.String(), parse(t, s.String()).String())
}

func TestUsersTextStaysText(t *testing.T) {
	for _, user := range []string{"null", "No", "010", "a: b", "x\n- y", `"'\`, "é\u2028\x1b"} {
		s := parse(t, clean)
		s.Steps[0].Add.User, s.Comment = user, user+"\rplan: 1\u2028plan: 2\u0085plan: 3"
		assert.Equal(t, user, parse(t, s.String()).Steps[0].Add.User)
	}
}

func TestRequestsAreJSONWithDefaultsFilledIn(t *testing.T) {
	s := parse(t, strings.Replace(clean, "no-overcommit", "capacity-over-time, average: 12.5%", 1))
	setup, err := json.Marshal(s.Plan.Policy)
	require.NoError(t, err)
	assert.JSONEq(t, `{"name":"capacity-over-time","window":86400000,"instantaneous":100,"average":12.5}`, string(setup))
	step, err := json.Marshal(s.Steps[0])
	require.NoError(t, err)
	assert.JSONEq(t, `{"add":{"id":1,"user":"etl","period":7200000,"start":0,"end":5400000,
		"intervals":[{"from":0,"to":5400000,"memory":1536,"vcores":2}]}}`, string(step))
}

func TestCloneSharesNothing(t *testing.T) {
	s := parse(t, clean)
	clone := s.Clone()
	clone.Plan.Capacity.Memory, clone.Steps[0].Add.Intervals[0].To, *clone.Steps[1].Want.Memory = 1, 1, 1
	assert.Equal(t, clean, s.String())
}
