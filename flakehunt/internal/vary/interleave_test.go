package vary_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/snag/snag/flakehunt/internal/vary"
)

func TestInterleavingsReadBackAsWritten(t *testing.T) {
	for _, text := range []string{
		"interleave=7", "interleave=7+10ms,time=real,leaks=all", "interleave=7,switch=none,leaks=off",
		"interleave=7,switch=5c1e07a3#2,switch=0000002b#10:5c1e07a3,switch=5c1e07a3#3+250us",
	} {
		c, err := vary.Parse(text)
		require.NoError(t, err)
		require.Equal(t, text, c.String())
		require.Equal(t, vary.Sources{vary.Interleave}, c.Sources())
	}
	c, err := vary.Parse("Interleave = 7 switch=5C1E07A3#2 TIME=Virtual leaks=STUCK")
	require.NoError(t, err)
	require.Equal(t, "interleave=7,switch=5c1e07a3#2", c.String())
}

func TestBadInterleavingsAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		"interleave=0":                               "from 1",
		"interleave=7+soon":                          "SEED[+DURATION]",
		"switch=5c1e07a3#2":                          "need interleave=SEED",
		"leaks=all":                                  "need interleave=SEED",
		"interleave=7,switch=5c1e07a3#0":             "GOROUTINE#TURN",
		"interleave=7,switch=5c1e07a3#2+-1ms":        "GOROUTINE#TURN",
		"interleave=7,switch=none,switch=5c1e07a3#2": "only switch",
		"interleave=7+1ms,switch=none":               "leave out",
		"interleave=7,time=fast":                     "virtual or real",
	} {
		_, err := vary.Parse(text)
		require.ErrorContains(t, err, want, text)
	}
}

func TestSwitchesReachTheHooksSorted(t *testing.T) {
	c, err := vary.Parse("interleave=7,switch=00000003#1,switch=00000001#2:00000005,switch=00000001#2:00000003")
	require.NoError(t, err)
	require.Equal(t, []string{"switch=1:2:5:0", "switch=1:2:3:0", "switch=3:1:0:0"}, c.Interleaving.Hooks()[1:])
}

func TestHalfOfAHuntsRunsAreInterleaved(t *testing.T) {
	plan := vary.Plan{Seed: "1", Vary: vary.All().Without(vary.Memory), Delay: 10 * time.Millisecond, Leaks: vary.AllLeaks, Date: time.Date(2026, 3, 4, 0, 0, 0, 0, time.UTC)}
	interleaved, plain := 0, 0
	for i := range 100 {
		c := plan.Run(i)
		if c.Plain() {
			plain++
		}
		if c.Uses(vary.Interleave) {
			interleaved++
			require.Equal(t, vary.AllLeaks, c.Interleaving.Leaks)
			require.LessOrEqual(t, c.Interleaving.Late, plan.Delay)
		}
	}
	require.Equal(t, 51, interleaved, "five slots of ten, and the run that gives tests processes of their own")
	require.Equal(t, 20, plain)
}
