//go:build hadoop

package hadoop

import (
	"bytes"
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/snag/snag/props/internal/rule"
	"github.com/snag/snag/props/scenario"
	"github.com/snag/snag/props/target"
)

// A recording is a scenario with Hadoop's verdicts.
type recording struct {
	Name string
	Plan struct {
		scenario.Plan
		Policy struct {
			Name          string
			Window        int64
			Instantaneous scenario.Decimal `json:"instantaneous_percent"`
			Average       scenario.Decimal `json:"average_percent"`
		} `json:"policy"`
	}
	Steps []struct {
		scenario.Reservation
		Op        string
		Intervals [][4]int64 `json:"intervals"`
		Hadoop    scenario.Verdict
	}
}

func (r recording) scenario() (s scenario.Scenario) {
	s.Plan = &r.Plan.Plan
	s.Plan.Policy = scenario.Policy(r.Plan.Policy)
	s.Plan.Policy.Name = strings.ReplaceAll(s.Plan.Policy.Name, "_", "-")
	for _, step := range r.Steps {
		request := step.Reservation
		for _, in := range step.Intervals {
			request.Intervals = append(request.Intervals, scenario.Interval{From: in[0], To: in[1], Memory: in[2], Vcores: in[3]})
		}
		s.Steps = append(s.Steps, map[string]scenario.Step{
			"add": {Add: &request}, "update": {Update: &request}, "delete": {Delete: &scenario.Ref{ID: request.ID}},
		}[step.Op])
	}
	return s
}

// The adapter must pass on Hadoop's wrong verdicts as well as its right ones.
func TestTheAdapterChangesNoVerdict(t *testing.T) {
	t.Parallel()
	session, err := connectTo(t, Options{}).Open(t.Context())
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, session.Close()) })
	t.Run("own", func(t *testing.T) {
		text, err := os.ReadFile("testdata/verdicts.jsonl")
		require.NoError(t, err)
		requireRecordedVerdicts(t, session, text)
	})
	t.Run("shared", func(t *testing.T) {
		text, err := os.ReadFile("../../../../../shared/cases/reservation-verdicts.jsonl")
		if err != nil {
			t.Skip("the recorded verdicts are not beside the repository")
		}
		requireRecordedVerdicts(t, session, text)
	})
}

func requireRecordedVerdicts(t *testing.T, session target.Session, text []byte) {
	require.NotEmpty(t, text)
	for line := range bytes.Lines(text) {
		var r recording
		require.NoError(t, json.Unmarshal(line, &r))
		run := (&rule.Bench{Session: session}).Play(r.scenario())
		require.NoError(t, run.Err, r.Name)
		for i, step := range r.Steps {
			require.Equal(t, step.Hadoop, run.Replies[i].Verdict, "%s, step %d: %s", r.Name, i+1, run.Replies[i].Reason)
		}
	}
}
