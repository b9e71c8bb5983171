package plantest

import (
	"encoding/json"
	"fmt"

	"github.com/kballard/go-shellquote"
	"go.yaml.in/yaml/v4"

	"github.com/snag/snag/internal/oracle"
	"github.com/snag/snag/props/scenario"
)

// A Failure prints a case as a scenario, and the command that pins it.
type Failure struct {
	Case  Case
	Scale Scale
	// LoadAt, if set, is an instant whose load is wanted after the last step.
	LoadAt *int64
}

func (f Failure) String() string {
	s := f.Scenario()
	// The wants are the oracle's, which pinning must not replace with the reference's.
	command := shellquote.Join("snag", "pin", "-as-is", "-name", "oracle", "-story", s.Comment, oneLine(s))
	return fmt.Sprintf("\n%s\nTo keep this as a regression test, run:\n%s", s, command)
}

// Scenario returns the case at its scale, with the oracle's answers as wants.
func (f Failure) Scenario() scenario.Scenario {
	c, final := f.Case.Answered()
	p := &scenario.Plan{Capacity: f.resource(c.Plan.Capacity), Step: 1, MaxPeriod: c.Plan.MaxPeriod * f.Scale.Time, Policy: scenario.Policy{Name: scenario.NoOverCommit}}
	if c.Plan.Window > 0 {
		p.Policy = scenario.Policy{
			Name: scenario.CapacityOverTime, Window: c.Plan.Window * f.Scale.Time,
			Instantaneous: scenario.Decimal(c.Plan.Instantaneous), Average: scenario.Decimal(c.Plan.Average),
		}
	}
	s := scenario.Scenario{Comment: "The reference must answer as per-millisecond arithmetic does.", Setup: scenario.Setup{Plan: p}}
	for _, step := range c.Steps {
		s.Steps = append(s.Steps, f.step(step))
	}
	if f.LoadAt != nil {
		load := f.resource(final.Load("", *f.LoadAt))
		s.Steps = append(s.Steps, scenario.Step{
			Load: &scenario.Instant{At: f.Scale.instant(*f.LoadAt)}, Want: scenario.Want{Memory: &load.Memory, Vcores: &load.Vcores},
		})
	}
	return s
}

func (f Failure) resource(a oracle.Amount) scenario.Resource {
	return scenario.Resource(f.Scale.vector(a))
}

func (f Failure) step(step Step) (s scenario.Step) {
	r := &scenario.Reservation{ID: step.ID, User: step.User, Period: step.Period * f.Scale.Time}
	if step.End > 0 {
		r.Start, r.End = new(f.Scale.instant(step.Start)), new(f.Scale.instant(step.End))
	}
	for _, in := range step.Intervals {
		amount := f.resource(in.Amount)
		r.Intervals = append(r.Intervals, scenario.Interval{From: f.Scale.instant(in.From), To: f.Scale.instant(in.To), Memory: amount.Memory, Vcores: amount.Vcores})
	}
	switch step.Op {
	case "add":
		s.Add = r
	case "update":
		s.Update = r
	case "delete":
		s.Delete = &scenario.Ref{ID: step.ID}
	default:
		s.SetCapacity = new(f.resource(step.Capacity))
	}
	switch step.Want {
	case oracle.Accepted:
		s.Want.Verdict = scenario.Accepted
	case oracle.Invalid:
		s.Want.Verdict = scenario.Invalid
	default:
		s.Want.Verdict = scenario.Rejected
	}
	return s
}

// oneLine writes a scenario as JSON, which `snag pin` takes as an argument.
func oneLine(s scenario.Scenario) string {
	var document map[string]any
	if err := yaml.Unmarshal([]byte(s.String()), &document); err != nil {
		panic(err) // a scenario always prints as YAML
	}
	line, err := json.Marshal(document)
	if err != nil {
		panic(err)
	}
	return string(line)
}
