package plantest

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/snag/snag/internal/oracle"
)

type recordedAmount struct{ Memory, Vcores int64 }

type recordedPolicy struct {
	Window        int64
	Instantaneous float64 `json:"instantaneous_percent"`
	Average       float64 `json:"average_percent"`
}

func (p recordedPolicy) plan(capacity recordedAmount, maxPeriod int64) oracle.Plan {
	return oracle.Plan{
		Capacity: oracle.Amount{capacity.Memory, capacity.Vcores}, MaxPeriod: maxPeriod,
		Window: p.Window, Instantaneous: int64(p.Instantaneous * 10_000), Average: int64(p.Average * 10_000),
	}
}

type recordedCase struct {
	Name string
	Plan struct {
		Capacity  recordedAmount
		MaxPeriod int64 `json:"max_period"`
		Policy    recordedPolicy
	}
	Steps []struct {
		Op, User, Hadoop, Oracle string
		ID, Period, Start, End   int64
		Intervals                [][4]int64
		Reason                   string `json:"oracle_reason"`
	}
}

func (r recordedCase) convert() Case {
	c := Case{Name: r.Name, Plan: r.Plan.Policy.plan(r.Plan.Capacity, r.Plan.MaxPeriod)}
	for _, s := range r.Steps {
		step := Step{Op: s.Op, Start: s.Start, End: s.End, Want: oracle.Outcome(s.Oracle), Hadoop: s.Hadoop}
		step.Reservation = oracle.Reservation{ID: s.ID, User: s.User, Period: s.Period}
		if s.Reason != "" {
			step.Want = oracle.Outcome(s.Reason)
		}
		for _, in := range s.Intervals {
			step.Intervals = append(step.Intervals, oracle.Interval{From: in[0], To: in[1], Amount: oracle.Amount{in[2], in[3]}})
		}
		c.Steps = append(c.Steps, step)
	}
	return c
}

// Row is one line of Hadoop's own policy tests: the same request, several times over.
type Row struct {
	Plan           oracle.Plan `json:"-"`
	Duration       int64       `json:"duration_ms"`
	Period         int64       `json:"period_ms"`
	Memory, Vcores int64
	Submissions    int64
	Exact          string // "accepted" if every submission is
}

type recordedTable struct {
	Policy recordedPolicy
	Rows   []Row
}

type recordedFile struct {
	Plan struct {
		Capacity  recordedAmount
		MaxPeriod int64 `json:"max_period_ms"`
	}
	TestCapacityOverTimePolicy, TestNoOverCommitPolicy recordedTable
	Minimal                                            []recordedCase `json:"minimal_scenarios"`
}

// read finds a file of recorded cases beside the module, or skips the test.
func read(t *testing.T, name string) []byte {
	t.Helper()
	root := "."
	for range 8 {
		if _, err := os.Stat(filepath.Join(root, "go.mod")); err == nil {
			break
		}
		root = filepath.Join(root, "..")
	}
	data, err := os.ReadFile(filepath.Join(root, "..", "shared", "cases", name))
	if errors.Is(err, fs.ErrNotExist) {
		t.Skipf("the recorded cases, %s, are not on this machine", name)
	}
	require.NoError(t, err)
	return data
}

func readFile(t *testing.T) (file recordedFile) {
	t.Helper()
	require.NoError(t, json.Unmarshal(read(t, "reservation-cases.json"), &file))
	return file
}

// Rows returns the rows of both policies' tables.
func Rows(t *testing.T) (rows []Row) {
	t.Helper()
	file := readFile(t)
	for _, table := range []recordedTable{file.TestCapacityOverTimePolicy, file.TestNoOverCommitPolicy} {
		for _, row := range table.Rows {
			row.Plan = table.Policy.plan(file.Plan.Capacity, file.Plan.MaxPeriod)
			rows = append(rows, row)
		}
	}
	return rows
}

// Minimal returns the smallest input for each of Hadoop's known defects.
func Minimal(t *testing.T) (cases []Case) {
	t.Helper()
	for _, c := range readFile(t).Minimal {
		cases = append(cases, c.convert())
	}
	return cases
}

// Random returns the recorded random scenarios.
func Random(t *testing.T) (cases []Case) {
	t.Helper()
	for line := range bytes.Lines(read(t, "reservation-verdicts.jsonl")) {
		var c recordedCase
		require.NoError(t, json.Unmarshal(line, &c))
		cases = append(cases, c.convert())
	}
	return cases
}
