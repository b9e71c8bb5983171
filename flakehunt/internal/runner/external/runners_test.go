//go:build tools

package external

import (
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/flakehunt/internal/vary"
)

func inCopyOf(t *testing.T, project string) {
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS(project)))
	t.Chdir(dir)
}

// A whole hunt takes minutes under Maven, so this is the pair of runs that its diagnosis rests on.
func TestMavenSeesTheShiftedClock(t *testing.T) {
	inCopyOf(t, "testdata/maven")
	hunt := func(c vary.Conditions) *report.Report {
		h := newHunt(1, "mvn", "-q", "-B", "test", "-Dsurefire.rerunFailingTestsCount=1")
		var err error
		h.Faketime, err = FindFaketime(t.Context())
		require.NoError(t, err)
		h.Results, h.hunt.Fixed = []string{"target/surefire-reports/*.xml"}, &c
		r, err := h.Run(t.Context())
		require.NoError(t, err)
		require.Len(t, r.Tests, 2)
		return r
	}
	hunt(vary.Conditions{}) // downloads go by the real clock
	tomorrow := time.Now().UTC().Truncate(24 * time.Hour).Add(24 * time.Hour)
	require.Empty(t, hunt(vary.Conditions{Clock: tomorrow.Add(12 * time.Hour)}).Findings)
	late := hunt(vary.Conditions{Clock: tomorrow.Add(23*time.Hour + time.Minute), Zone: "Asia/Kolkata"})
	require.Len(t, late.Findings, 1)
	require.Equal(t, "arrivesTheSameDay", late.Findings[0].Test)
	require.Equal(t, "src/test/java/example/DeliveryTest.java:14", late.Findings[0].At)
}

func TestFindsARandomFlakeUnderPytest(t *testing.T) {
	inCopyOf(t, "testdata/pytest")
	// Seeding with the run's number keeps this test itself from flaking.
	require.NoError(t, os.WriteFile("conftest.py", []byte(`import random
with open("runs", "a") as runs:
    runs.write("x")
    random.seed(runs.tell())
`), 0o644))
	h := newHunt(8, "pytest", "-q", "--junitxml=out/results.xml")
	r, err := h.Run(t.Context())
	require.NoError(t, err)
	require.Equal(t, report.Flaky, r.Tests[0].Verdict, r.Tests[0].Test)
	require.Equal(t, report.Stable, r.Tests[1].Verdict, r.Tests[1].Test)
	require.Len(t, r.Findings, 1)
	require.Equal(t, "test_raffle.py:10", r.Findings[0].At)
}

func TestAShiftedClockLeavesNoSharedMemory(t *testing.T) {
	t.Chdir(t.TempDir())
	h := newHunt(1, "sh", "-c", "printf $$ > pid; exec true")
	var err error
	h.Faketime, err = FindFaketime(t.Context())
	require.NoError(t, err)
	h.Results, h.hunt.Fixed = nil, &vary.Conditions{Clock: noon}
	_, err = h.Run(t.Context())
	require.NoError(t, err)
	pid, err := os.ReadFile("pid")
	require.NoError(t, err)
	require.NoFileExists(t, "/dev/shm/faketime_shm_"+string(pid))
}
