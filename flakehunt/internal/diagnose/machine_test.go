package diagnose_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/flakehunt/internal/runner/fake"
	"github.com/snag/snag/flakehunt/internal/vary"
)

// acts passes through a site that plays no part and one at line 2, and reports whether the setting applies at the second.
func acts(t *fake.T, kind vary.Kind, set bool) bool {
	if !set {
		return false
	}
	t.Visit(kind, 1)
	_, leftOut := t.Visit(kind, 2)
	return !leftOut
}

func listsSorted(t *fake.T, unset vary.DirOrder) bool {
	order := t.DirOrder
	t.Visit(vary.DirRead, 1)
	if other, split := t.Visit(vary.DirRead, 2); split {
		order = vary.DirOrder(other)
	}
	return order == vary.Sorted || order == 0 && unset == vary.Sorted
}

func TestWhatDiffersBetweenMachinesIsNamedWithItsLine(t *testing.T) {
	for _, c := range []struct {
		cause          vary.Cause
		replay, detail string
		fails          func(t *fake.T) bool
	}{
		{"io", "io=short-reads", "fails when the read at this line returns only the first of several writes",
			func(t *fake.T) bool { return acts(t, vary.StreamRead, t.ShortReads) }},
		{"io", "io=taken-ports", "fails when something else takes the port that this line releases",
			func(t *fake.T) bool { return acts(t, vary.PortRelease, t.TakenPorts) }},
		{"gc", "gc=pool", "fails when the sync.Pool at this line has dropped what it was given",
			func(t *fake.T) bool { return acts(t, vary.PoolGet, t.DropsPooled) }},
		{"gc", "gc=collect", "fails when a collection, with its finalizers, runs at this line",
			func(t *fake.T) bool { return acts(t, vary.Collection, t.Collects) }},
		{"dir-order", `dir=(reversed|\d+)`, "fails for some orders in which a directory lists its entries",
			func(t *fake.T) bool { return !listsSorted(t, vary.Sorted) }},
		{"dir-order", `dir=(reversed|\d+)`, "fails for some orders in which a directory lists its entries",
			func(t *fake.T) bool { return !listsSorted(t, vary.Reversed) }},
		{"environment", "umask=077", "fails with umask 077",
			func(t *fake.T) bool { return acts(t, vary.FileCreate, t.Umask == "077") }},
		{"environment", "env=NO_COLOR:1", "fails with NO_COLOR=1",
			func(t *fake.T) bool { return acts(t, vary.EnvRead, slices.Contains(t.Variables, "NO_COLOR:1")) }},
		{"environment", "", "fails in this machine's environment, and passes with TERM=dumb",
			func(t *fake.T) bool { return !acts(t, vary.EnvRead, slices.Contains(t.Variables, "TERM:dumb")) }},
		{"clock", "resolution=500us", "fails when two reads of the clock are equal, as they can be on Windows and macOS",
			func(t *fake.T) bool { return acts(t, vary.CoarseRead, t.Resolution.Microseconds() > 1) }},
		{"clock", "resolution=1us", "fails when the clock shows whole microseconds, as it does on macOS",
			func(t *fake.T) bool { return acts(t, vary.CoarseRead, t.Resolution != 0) }},
	} {
		t.Run(c.detail, func(t *testing.T) {
			suite := fake.New(noon, fake.Test{Name: "TestIt", Body: func(t *fake.T) { t.Check(!c.fails(t), 99, "differs") }})
			f, d := findingOf(t, caseSeeing(t, suite, vary.Sources{vary.Rand, vary.Clock, vary.IO, vary.GC, vary.Dir, vary.Env}, 100,
				vary.Seen{Clock: true, Variables: []string{"NO_COLOR", "TERM"}}))
			assert.Equal(t, c.cause, f.Cause)
			assert.Equal(t, "a.go:2", f.At)
			assert.Equal(t, c.detail, f.Detail)
			assert.Regexp(t, "^"+c.replay+"$", fmt.Sprint(d.Replay.Conditions))
			assert.Equal(t, 10, f.Replay.Reproduced, "of %d replays", f.Replay.Tried)
		})
	}
}

func TestAShortReadIsNamedRatherThanAnInterleavingThatGivesIt(t *testing.T) {
	suite := fake.New(noon, fake.Test{Name: "TestIt", Body: func(t *fake.T) {
		t.Check(!acts(t, vary.StreamRead, t.ShortReads) && !t.Uses(vary.Interleave), 99, "short")
	}})
	f, _ := findingOf(t, caseOf(t, suite, vary.Sources{vary.Zone, vary.IO, vary.Interleave}, 100))
	assert.Equal(t, vary.IO.Cause, f.Cause)
	assert.Equal(t, "a.go:2", f.At)
}

func TestAPartThatOnlyMakesAFailureLikelyIsNamedWithItsLine(t *testing.T) {
	suite := fake.New(noon, fake.Test{Name: "TestIt", Body: func(t *fake.T) {
		if t.LateExec {
			t.Visit(vary.ProgramWrite, 2)
			t.Check(t.OneIn(2), 99, "busy")
		}
	}})
	f, _ := findingOf(t, caseOf(t, suite, vary.Sources{vary.IO}, 100))
	assert.Equal(t, vary.IO.Cause, f.Cause)
	assert.Equal(t, report.ForkedWhileWriting, f.Evidence.Pattern)
	assert.Equal(t, "a.go:2", f.At)
}
