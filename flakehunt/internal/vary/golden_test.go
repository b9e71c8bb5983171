package vary_test

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/snag/snag/flakehunt/internal/vary"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func requireGolden(t *testing.T, file, got string) {
	t.Helper()
	if *update {
		require.NoError(t, os.WriteFile(file, []byte(got), 0o644))
	}
	want, err := os.ReadFile(file)
	require.NoError(t, err)
	require.Equal(t, string(want), got, "a seed must give the same runs as in the last release")
}

// The lists of sources are spelled out, so that a new source leaves these runs as they are.
func TestASeedGivesTheRunsOfTheLastRelease(t *testing.T) {
	var text strings.Builder
	for _, list := range []string{
		"rand,map,select,clock,tz,order,repeat,schedule,race,cpu",
		"rand,map,select,clock,tz,order,repeat,schedule,race,cpu,memory",
		"clock,tz", "schedule", "rand,order,repeat,cpu", "map,race",
	} {
		sources, _, err := vary.ParseSources(list)
		require.NoError(t, err)
		plan := vary.Plan{
			Seed: "golden", Package: "example.com/p", Vary: sources, Memory: 256, Date: time.Date(2026, 3, 4, 0, 0, 0, 0, time.UTC),
			Zones: []string{"Africa/Abidjan", "Asia/Tehran", "Europe/Lisbon"}, Rapid: true, Ginkgo: strings.Contains(list, "memory"),
		}
		fmt.Fprintf(&text, "-vary %s\n", list)
		for i := range 10 * len(sources) {
			run := plan.Run(i)
			fmt.Fprintln(&text, strings.TrimSpace(fmt.Sprintf("%d %v", i, run)))
			parsed, err := vary.Parse(run.String())
			require.NoError(t, err)
			require.Equal(t, run.String(), parsed.String(), "run %d must read back as it is written", i)
		}
	}
	requireGolden(t, "testdata/runs.golden", text.String())
}

func TestARoundOfTheSweepGivesTheDelaysOfTheLastRelease(t *testing.T) {
	rounds := swept(7,
		visit("TestA", vary.Go, 1, 3, false), visit("TestA", vary.Timer, 2, 1, false), visit("TestA", vary.Before, 3, 5, true),
		visit("TestB/sub", vary.After, 4, 2, false), visit("TestB/sub", vary.Go, 5, 1, false),
	)
	requireGolden(t, "testdata/sweep.golden", strings.Join(rounds, "\n")+"\n")
}
