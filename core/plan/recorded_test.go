package plan_test

import (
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
				if got := plantest.OutcomeOf(err).Verdict(); got != row.Exact {
					t.Fatalf("%+v at offset %d, scale %+v: want %s, got %s (%v)", row, offset, scale, row.Exact, got, err)
				}
			}
		}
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
