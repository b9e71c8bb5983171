//go:build e2e

package overlay_test

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/snag/snag/flakehunt/internal/build"
	"github.com/snag/snag/flakehunt/internal/overlay"
	"github.com/snag/snag/flakehunt/internal/vary"
)

const fixtures = "testdata/interleaved"

// binary is the fixtures' tests.
type binary string

// buildFixtures uses the Go release in FLAKEHUNT_TEST_TOOLCHAIN.
func buildFixtures(t testing.TB, variant build.Variant) binary {
	t.Helper()
	if !overlay.Supported(runtime.GOOS, runtime.GOARCH) {
		t.Skip("no overlay on this platform")
	}
	release := os.Getenv("FLAKEHUNT_TEST_TOOLCHAIN")
	if release != "" {
		t.Setenv("GOTOOLCHAIN", release)
	}
	dir, err := filepath.Abs(fixtures)
	require.NoError(t, err)
	toolchain, err := build.Open(t.Context(), dir)
	require.NoError(t, err)
	builder := &build.Builder{Toolchain: toolchain, Scratch: t.TempDir()}
	patched, err := builder.PrepareOverlay("")
	require.NoError(t, err)
	require.Empty(t, patched.Warnings)
	path, err := builder.Build(t.Context(), build.Package{ImportPath: "interleaved", Dir: dir}, variant)
	require.NoError(t, err)
	return binary(path)
}

type run struct {
	overlay.Interleaving
	passed bool
	output string
}

func (b binary) run(t testing.TB, tests string, in vary.Interleaving) run {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), string(b), "-test.v", "-test.timeout=10m", "-test.run", tests)
	cmd.Env = append(os.Environ(), overlay.Variable+"="+strings.Join(in.Hooks(), " "), "GORACE=atexit_sleep_ms=0")
	out, err := cmd.CombinedOutput()
	require.NotNil(t, cmd.ProcessState, "%v", err)
	var trace overlay.Trace
	var output strings.Builder
	for line := range bytes.Lines(out) {
		text, record, _ := strings.Cut(string(line), overlay.RecordMark)
		output.WriteString(text)
		trace.Add(strings.TrimSuffix(record, "\n"))
	}
	require.True(t, trace.Interleaving.Ended, "every run ends with a summary:\n%s", &output)
	return run{trace.Interleaving, err == nil, output.String()}
}

// firstFailure tries seeds in order.
func (b binary) firstFailure(t *testing.T, test string, in vary.Interleaving) (vary.Interleaving, run) {
	t.Helper()
	const seeds = 60
	for in.Seed = 1; in.Seed <= seeds; in.Seed++ {
		r := b.run(t, test, in)
		if !r.passed {
			return in, r
		}
	}
	require.FailNow(t, fmt.Sprintf("%s passed with %d seeds", test, seeds))
	return in, run{}
}

func marked(t *testing.T, name string) int {
	t.Helper()
	text, err := os.ReadFile(fixtures + "/flaky_test.go")
	require.NoError(t, err)
	i := slices.IndexFunc(strings.Split(string(text), "\n"), func(line string) bool { return strings.HasSuffix(line, "// at: "+name) })
	require.GreaterOrEqual(t, i, 0, "no line is marked %q", name)
	return i + 1
}

// TestScheduler builds with the race detector if FLAKEHUNT_TEST_RACE is set.
func TestScheduler(t *testing.T) {
	b := buildFixtures(t, build.Variant{Overlay: true, Race: os.Getenv("FLAKEHUNT_TEST_RACE") != ""})
	for name, test := range map[string]func(*testing.T, binary){
		"healthy tests pass and repeat":        healthyTestsPassAndRepeat,
		"the outside is waited for":            theOutsideIsWaitedFor,
		"recorded switches repeat a run":       recordedSwitchesRepeatARun,
		"a seed means the same among others":   aSeedMeansTheSameAmongOthers,
		"high seeds start workers evenly":      highSeedsStartWorkersEvenly,
		"a deadlock names holders and waiters": aDeadlockNamesHoldersAndWaiters,
		"lateness stays within its bound":      latenessStaysWithinItsBound,
		"leaks are charged to their test":      leaksAreChargedToTheirTest,
	} {
		t.Run(name, func(t *testing.T) { test(t, b) })
	}
}

func healthyTestsPassAndRepeat(t *testing.T, b binary) {
	for seed := range uint64(8) {
		in := vary.Interleaving{Seed: seed + 1, Late: time.Duration(seed%2) * 10 * time.Millisecond}
		first, second := b.run(t, "^TestRepeatable", in), b.run(t, "^TestRepeatable", in)
		require.True(t, first.passed, "seed %d:\n%s", in.Seed, first.output)
		require.Empty(t, first.Leaks, "seed %d", in.Seed)
		require.NotContains(t, first.output, "the watchdog fired")
		// A slow disk or a full socket makes a run follow real time, and it says so.
		if !(first.Unseeded | second.Unseeded).Has(overlay.BlockedInSystemCall | overlay.WaitedForOutside | overlay.ComputedForLong) {
			require.Equal(t, first.Hash, second.Hash, "seed %d took %d steps, then %d", in.Seed, first.StepCount, second.StepCount)
		}
	}
}

func theOutsideIsWaitedFor(t *testing.T, b binary) {
	for _, in := range []vary.Interleaving{{Seed: 1}, {Seed: 2}, {Seed: 3, Forced: true}, {Seed: 4, RealTime: true}} {
		r := b.run(t, "^TestOutside", in)
		require.True(t, r.passed, "%+v:\n%s", in, r.output)
		require.True(t, r.Unseeded.Has(overlay.WaitedForOutside), "%+v", in)
	}
}

func recordedSwitchesRepeatARun(t *testing.T, b binary) {
	require.True(t, b.run(t, "TestLostUpdate", vary.Interleaving{Seed: 1, Forced: true}).passed, "the default order loses no update")
	in, failing := b.firstFailure(t, "TestLostUpdate", vary.Interleaving{Describe: 100})
	require.NotEmpty(t, failing.Departures)
	forced := b.run(t, "TestLostUpdate", in.Following(failing.Switches()...))
	require.False(t, forced.passed)
	require.Equal(t, failing.Steps, forced.Steps)

	for seed := range uint64(8) {
		in := vary.Interleaving{Seed: seed + 1, Late: 10 * time.Millisecond, Describe: 1}
		const tests = "TestFirstOfMany|TestDeadline|TestLeavesASender|TestRepeatableCoroutines"
		seeded := b.run(t, tests, in)
		require.Equal(t, seeded.Hash, b.run(t, tests, in.Following(seeded.Switches()...)).Hash, "seed %d", in.Seed)
	}
}

func aSeedMeansTheSameAmongOthers(t *testing.T, b binary) {
	first, winners := regexp.MustCompile(`first: \d`), map[string]bool{}
	for seed := range uint64(24) {
		in := vary.Interleaving{Seed: seed + 1, Leaks: vary.NoLeaks}
		alone := first.FindString(b.run(t, "TestFirstOfMany", in).output)
		require.Equal(t, alone, first.FindString(b.run(t, "TestLostUpdate|TestLeaves|TestFirstOfMany", in).output), "seed %d", in.Seed)
		winners[alone] = true
	}
	require.Len(t, winners, 4, "each of the four goroutines runs first with some seed")
}

func highSeedsStartWorkersEvenly(t *testing.T, b binary) {
	const test, noneEarly = "TestOrderOfWorkers", "finished before the loop ended: 0"
	order, orders, someEarly := regexp.MustCompile(`order: .*`), map[string]bool{}, false
	for n := range uint64(40) {
		in := vary.Interleaving{Seed: vary.FirstEvenStartSeed + n, Describe: 1}
		even := b.run(t, test, in)
		require.Contains(t, even.output, noneEarly, "seed %d", in.Seed)
		require.Equal(t, even.Hash, b.run(t, test, in.Following(even.Switches()...)).Hash, "the switches of seed %d repeat it", in.Seed)
		orders[order.FindString(even.output)] = true
		someEarly = someEarly || !strings.Contains(b.run(t, test, vary.Interleaving{Seed: vary.FirstEvenStartSeed - 1 - n}).output, noneEarly)
	}
	require.Len(t, orders, 6, "three workers have 3! orders")
	require.True(t, someEarly, "a lower seed lets a worker run during the loop")
}

func aDeadlockNamesHoldersAndWaiters(t *testing.T, b binary) {
	_, r := b.firstFailure(t, "TestLockOrder", vary.Interleaving{Describe: 100})
	require.Contains(t, r.output, "all goroutines are asleep")
	heldAt := map[int]int{}
	for _, wait := range r.Waits {
		require.Len(t, wait.Holders, 1)
		require.NotEqual(t, wait.Goroutine, wait.Holders[0].Goroutine)
		heldAt[wait.At.Number] = wait.Holders[0].At.Number
	}
	require.Equal(t, map[int]int{marked(t, "wants a"): marked(t, "takes a"), marked(t, "wants b"): marked(t, "takes b")}, heldAt)
}

func latenessStaysWithinItsBound(t *testing.T, b binary) {
	b.firstFailure(t, "TestDeadline", vary.Interleaving{Late: 6 * time.Millisecond})
	for seed := range uint64(30) {
		r := b.run(t, "TestDeadline", vary.Interleaving{Seed: seed + 1, Late: 4 * time.Millisecond})
		require.True(t, r.passed, "seed %d missed a deadline of 5 ms with 4 ms of lateness", seed+1)
	}
}

func leaksAreChargedToTheirTest(t *testing.T, b binary) {
	r := b.run(t, "TestLeaves", vary.Interleaving{Seed: 1})
	require.True(t, r.passed, "the verdict is flakehunt's to give")
	require.NotEmpty(t, r.Leaks)
	for _, leak := range r.Leaks {
		require.Equal(t, leak.Test == "TestLeavesASender", leak.Stuck, "%+v", leak)
	}
	sender := r.Leaks[slices.IndexFunc(r.Leaks, func(leak overlay.Leak) bool { return leak.Stuck })]
	require.Equal(t, marked(t, "sends"), sender.At.Number)
	require.Equal(t, marked(t, "starts the sender"), sender.Started.Number)
	require.Empty(t, b.run(t, "TestLeaves", vary.Interleaving{Seed: 1, Leaks: vary.NoLeaks}).Leaks)
}
