package plan_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/snag/snag/core/plan"
	"github.com/snag/snag/internal/oracle"
	"github.com/snag/snag/internal/plantest"
)

// Hadoop's own rows flake with the time of day. Ours get the same verdict at every offset.
func TestHadoopsRowsAtEveryOffset(t *testing.T) {
	rows := plantest.Rows(t)
	require.Len(t, rows, 40)
	checkAtEveryOffset(t, rows)
}

func TestRequestsAtTheQuotasAtEveryOffset(t *testing.T) {
	// A user may hold 60 of the 100 at once, and 20 on average over a day.
	quotas := oracle.Plan{Capacity: oracle.Amount{100, 100}, MaxPeriod: day, Window: day, Instantaneous: 600_000, Average: 200_000}
	row := func(duration, period, amount, submissions int64, verdict string) plantest.Row {
		return plantest.Row{Plan: quotas, Duration: duration, Period: period, Memory: amount, Vcores: 1, Submissions: submissions, Exact: verdict}
	}
	checkAtEveryOffset(t, []plantest.Row{
		row(hour, 0, 60, 1, "accepted"), row(hour, 0, 61, 1, "rejected"),
		row(hour, 0, 30, 2, "accepted"), row(hour, 0, 30, 3, "rejected"),
		row(12*hour, 0, 40, 1, "accepted"), row(12*hour+1, 0, 40, 1, "rejected"),
		row(3*hour, 6*hour, 40, 1, "accepted"), row(3*hour+1, 6*hour, 40, 1, "rejected"),
		row(30*hour, 0, 20, 1, "accepted"), row(30*hour, day, 20, 1, "rejected"), // the second lap overlaps the first
	})
}

func checkAtEveryOffset(t *testing.T, rows []plantest.Row) {
	offsets := []int64{1, 59_999, 60_000, 60_001, 7_140_001, 7_170_000, 7_199_999, 82_799_999, 82_800_001, 86_340_001, 86_399_999}
	for offset := int64(0); offset < day; offset += hour {
		offsets = append(offsets, offset, 1_772_323_200_000+offset+1_234_567)
	}
	for _, row := range rows {
		for _, offset := range offsets {
			c := plantest.Case{Plan: row.Plan}
			for id := range row.Submissions {
				c.Steps = append(c.Steps, plantest.Step{Op: "add", Reservation: oracle.Reservation{
					ID: id, User: "u1", Period: row.Period,
					Intervals: []oracle.Interval{{From: offset, To: offset + row.Duration, Amount: oracle.Amount{row.Memory, row.Vcores}}},
				}})
			}
			for _, scale := range c.Scales() {
				p, err := plan.New(c.Config(scale))
				require.NoError(t, err)
				for i := 0; i < len(c.Steps) && err == nil; i++ {
					err = c.Steps[i].Play(p, scale)
				}
				got := plantest.OutcomeOf(err).Verdict()
				if got != row.Exact {
					t.Fatalf("%+v at offset %d, scale %+v: want %s, got %s (%v)", row, offset, scale, row.Exact, got, err)
				}
			}
		}
	}
}

func TestGeneratedVerdictsUpToTheEdge(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 30 {
		require.NoError(t, plantest.Draw(random.Int64N).Compare())
	}
}

func TestRecordedVerdictsUpToTheEdge(t *testing.T) {
	cases := append(plantest.Minimal(t), plantest.Random(t)...)
	require.Greater(t, len(cases), 400)
	for _, c := range cases {
		for _, scale := range c.Scales() {
			_, err := c.Replay(scale)
			require.NoError(t, err)
		}
	}
}
