//go:build ignore

package snag

import (
	"fmt"
	"maps"
	"slices"
	"testing"
	"testing/synctest"
)

// An attempt is one play of a scenario.
type attempt struct {
	*cluster
	*testing.T
	// differs says that the scheduler has decided something other than what led to the failure.
	differs bool
}

// repeat plays a scenario many times, since ties follow the order of maps.
func repeat(t *testing.T, s settings, play func(*attempt)) {
	for range 300 {
		synctest.Test(t, func(t *testing.T) {
			a := &attempt{cluster: newCluster(), T: t}
			defer a.stop()
			a.must(a.register(s))
			play(a)
		})
	}
}

func (a *attempt) must(err error) {
	a.Helper()
	if err != nil {
		a.Fatal(err)
	}
}

// decided compares what the scheduler has done since the last call with what it did when the failure was found.
func (a *attempt) decided(recorded ...string) {
	var decisions []string
	for _, d := range a.takeDecisions() {
		text := fmt.Sprintf("%s ask %d", d.Action, d.Ask)
		if d.Node != 0 {
			text += fmt.Sprint(" on node ", d.Node)
		}
		if d.For != 0 {
			text += fmt.Sprint(" for ask ", d.For)
		}
		decisions = append(decisions, text)
	}
	a.differs = a.differs || !slices.Equal(decisions, recorded)
}

// counts reports whether the scheduler's books have the figures that are set in a tally.
func (a *attempt) counts(want tally) bool {
	agrees := func(got, want amounts) bool { return want == nil || maps.Equal(got, want) }
	return !slices.ContainsFunc(a.tallies(), func(got tally) bool {
		return got.Node == want.Node && got.Queue == want.Queue && got.App == want.App && got.User == want.User &&
			!(agrees(got.Used, want.Used) && agrees(got.Waiting, want.Waiting) && agrees(got.Exiting, want.Exiting) && agrees(got.Free, want.Free))
	})
}
