package props_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/leanovate/gopter"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/core/timeline"
	"github.com/snag/snag/internal/plantest"
)

// timelineLaws each draw their own operands, so that both engines can drive them.
var timelineLaws = map[string]func(plantest.Source) error{
	"merges agree with the oracle": func(draw plantest.Source) error { return plantest.DrawMerge(draw).Compare() },

	"subtracting what was added is never negative": func(draw plantest.Source) error {
		m := plantest.DrawMerge(draw)
		a, b := m.A.Timeline(), m.B.Timeline()
		to := m.To
		if a.Period() == 0 && b.Period() == 0 && draw(2) == 1 {
			to = math.MaxInt64 // where YARN-7548's merge went negative
		}
		sum, err := timeline.Add(a, b, m.From, to)
		if err != nil {
			return err
		}
		rest, err := timeline.CheckedSub(sum, b, m.From, to)
		want, _ := timeline.Add(a, timeline.Timeline{}, m.From, to)
		if err == nil && !rest.Equal(want) {
			return fmt.Errorf("%v plus and minus %v over [%d, %d) is %v", a, b, m.From, to, rest)
		}
		return err
	},

	"folding keeps the area at every offset": func(draw plantest.Source) error {
		unit := []int64{1, 3_600_000, 1 << 55}[draw(3)]
		laps, amount := 1+draw(24), resource.Vector{Memory: 1 + draw(1<<40), Vcores: draw(100)}
		period, duration := laps*unit, (1+draw(80))*unit+draw(2)
		for offset := range 2 * laps {
			from := math.MaxInt64 - duration - offset*unit
			if offset < laps {
				from = offset * unit
			}
			folded, err := timeline.Fold(period, timeline.Interval{From: from, To: from + duration, Amount: amount})
			if err != nil {
				return err
			}
			var area timeline.Area
			for _, in := range folded.Intervals() {
				area = area.Add(timeline.AreaOf(in.Amount, in.To-in.From))
			}
			if area != timeline.AreaOf(amount, duration) {
				return fmt.Errorf("%v for %d ms from %d folds into %v, whose area differs", amount, duration, from, folded)
			}
		}
		return nil
	},
}

func TestRapidTimelineLaws(t *testing.T) {
	for name, law := range timelineLaws {
		t.Run(name, func(t *testing.T) {
			checkSeeded(t, func(t *rapid.T) { require.NoError(t, law(rapidSource(t))) })
		})
	}
}

func TestGopterTimelineLaws(t *testing.T) {
	for name, law := range timelineLaws {
		t.Run(name, func(t *testing.T) {
			checkGopter(t, 100, func(p *gopter.GenParameters) *gopter.PropResult {
				err := law(p.Rng.Int63n)
				return gopter.NewPropResult(err == nil, fmt.Sprint(err))
			})
		})
	}
}
