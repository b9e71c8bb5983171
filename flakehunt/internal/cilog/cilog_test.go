package cilog_test

import (
	"fmt"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/snag/snag/flakehunt/internal/cilog"
)

var day = time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)

func read(t *testing.T, log string) []cilog.Failure {
	t.Helper()
	failures, err := cilog.Read(strings.NewReader(log), day)
	require.NoError(t, err)
	return failures
}

// The files in testdata record one module, with -shuffle 7, through each tool.
func TestEveryFormatGivesTheSameFailures(t *testing.T) {
	want := []struct{ pkg, test, says string }{
		{"a", "TestP1", "a_test.go:5: p1"},
		{"a", "TestQ/25h_daily", "got accepted"},
		{"b", "TestHang/x", "test timed out"},
		{"c", "TestStray", "panic: boom"},
		{"d", "", ""},
		{"e", "TestPanic/s", "nil map"},
	}
	for _, name := range []string{"plain.log", "verbose.log", "events.log", "gotestsum.log", "gotestsum-testname.log", "gotestsum.xml"} {
		t.Run(name, func(t *testing.T) {
			log, err := os.ReadFile(path.Join("testdata", name))
			require.NoError(t, err)
			got := read(t, string(log))
			slices.SortFunc(got, func(a, b cilog.Failure) int { return strings.Compare(a.Package+a.Test, b.Package+b.Test) })
			require.Len(t, got, len(want))
			for i, w := range want {
				require.True(t, got[i].In("example.com/m", "example.com/m/"+w.pkg), "package %s, want %s", got[i].Package, w.pkg)
				require.False(t, got[i].In("example.com/m", "example.com/m"))
				require.Equal(t, w.test, got[i].Test)
				require.Contains(t, got[i].Output, w.says)
				require.Equal(t, w.pkg == "d", got[i].BuildFailed)
				if w.pkg != "d" && name != "gotestsum.xml" {
					require.Equal(t, "7", got[i].Shuffle, w.test)
				}
			}
		})
	}
}

const short = "ok  \tp/other\t0.1s\n-test.shuffle 42\n--- FAIL: TestA (0.00s)\n    a_test.go:4: no\nFAIL\nFAIL\tp/a\t2.000s\n"

func TestWhatCISystemsAdd(t *testing.T) {
	ended := day.Add(23*time.Hour + 57*time.Minute + 3*time.Second)
	for name, format := range map[string]string{
		"GitHub":       "2026-03-01T23:57:03.0000000Z %s\n",
		"gh run view":  "test (1.26)\tRun go test\t\ufeff2026-03-01T23:57:03.0000000Z ^[[31m%s^[[0m\n",
		"GitLab":       "2026-03-01T23:57:03.000000Z 01O \x1b[0K\x1b[31;1m%s\x1b[0;m\n",
		"Jenkins":      "[2026-03-01T23:57:03.000Z] %s\r\n",
		"Jenkins page": "23:57:03 %s\r\n",
		"Buildkite":    fmt.Sprintf("\x1b_bk;t=%d\x07%%s\r\n", ended.UnixMilli()),
		"another zone": "2026-03-02 00:57:03,000+01:00 %s\r",
		"compose":      "tests-1  | 2026-03-01T23:57:03Z %s\n",
		"ts":           "Mar 01 23:57:03 %s\n",
	} {
		var log strings.Builder
		for line := range strings.Lines(short) {
			fmt.Fprintf(&log, format, strings.TrimSuffix(line, "\n"))
		}
		require.Equal(t, []cilog.Failure{{Package: "p/a", Test: "TestA", Output: "    a_test.go:4: no\n", Shuffle: "42",
			Began: ended.Add(-2 * time.Second), Ended: ended}}, read(t, log.String()), name)
	}
}

func TestOddLogs(t *testing.T) {
	for name, c := range map[string]struct{ log, want string }{
		"unknown prefix":    {"#12 3.4 " + strings.ReplaceAll(short, "\n", "\n#12 3.4 "), "p/a TestA"},
		"tabs as spaces":    {strings.ReplaceAll(short, "\t", "    "), "p/a TestA"},
		"cut short":         {"--- FAIL: TestA (0.00s)\n    a_test.go:4: no", " TestA"},
		"no newline":        {"printed--- FAIL: TestA (0.00s)\nFAIL\tp\t1s", "p TestA"},
		"quoted result":     {"--- FAIL: TestA (0.00s)\n    a_test.go:4: got\n        ok  \tq\t0.1s\nFAIL\nFAIL\tp\t1s", "p TestA"},
		"printed by a pass": {"--- FAIL: TestInner (0.00s)\nPASS\nok  \tq\t0.1s\n" + short, "p/a TestA"},
		"TestMain":          {"PASS\nleaked a goroutine\nFAIL\tp\t1s", "p "},
		"huge line":         {strings.Repeat("\xff", 70<<10) + "\n" + short, "p/a TestA"},
	} {
		got := read(t, c.log)
		require.Len(t, got, 1, name)
		require.Equal(t, c.want, got[0].Package+" "+got[0].Test, name)
	}
}

func TestParallelOutputGoesToItsTest(t *testing.T) {
	got := read(t, "=== RUN   TestA\n=== RUN   TestB\n    b_test.go:1: b\n=== NAME  TestA\n    a_test.go:1: a\n"+
		"--- FAIL: TestA (0.00s)\n--- PASS: TestB (0.00s)\nFAIL\nFAIL\tp\t1s\n")
	require.Equal(t, []cilog.Failure{{Package: "p", Test: "TestA", Output: "    a_test.go:1: a\n"}}, got)
}

func TestAParentsOwnMessagesAreKept(t *testing.T) {
	for name, log := range map[string]string{
		"before": "--- FAIL: TestA (0.00s)\n    a_test.go:1: parent\n    --- FAIL: TestA/x (0.00s)\n        a_test.go:2: child\n",
		"after":  "--- FAIL: TestA (0.00s)\n    --- FAIL: TestA/x (0.00s)\n        a_test.go:2: child\n    a_test.go:1: parent\n",
		"verbose": "=== RUN   TestA\n=== RUN   TestA/x\n    a_test.go:2: child\n=== NAME  TestA\n    a_test.go:1: parent\n" +
			"--- FAIL: TestA (0.00s)\n    --- FAIL: TestA/x (0.00s)\n",
	} {
		got := read(t, log+"FAIL\nFAIL\tp\t1s\n")
		require.Len(t, got, 2, name)
		require.Equal(t, cilog.Failure{Package: "p", Test: "TestA", SubtestFailed: true, Output: "    a_test.go:1: parent\n"}, got[0], name)
		require.Equal(t, "TestA/x a_test.go:2: child", got[1].Test+" "+strings.TrimSpace(got[1].Output), name)
	}
}

func TestLogsWithoutFailures(t *testing.T) {
	for log, want := range map[string]string{
		"":                         "found no test results",
		"npm ERR! code 1\n":        "found no test results",
		"ok  \tp\t(cached)\n":      "no test or package failed",
		"<testsuite></testsuite>":  "no test or package failed",
		"<?xml version='1.0'?><a>": "not JUnit XML",
	} {
		_, err := cilog.Read(strings.NewReader(log), day)
		require.ErrorContains(t, err, want, log)
	}
}

func TestResembles(t *testing.T) {
	logged := cilog.Failure{Output: "    a_test.go:3: starting\n    a_test.go:41: average 26.0% > 25%\n"}
	require.True(t, logged.Resembles("    a_test.go:41: anything from that line\n", 0))
	require.True(t, logged.Resembles("    a_test.go:45: average 31.5% > 25%\n", 0), "the line moved")
	require.False(t, logged.Resembles("    a_test.go:3: starting\n    a_test.go:50: no plan\n", 0))
	require.False(t, logged.Resembles("    b_test.go:41: average 26.0% > 25%\n", 0))

	const testify = "    a_test.go:%d: \n        \tError Trace:\t/src/a_test.go:%[1]d\n        \tError:      \t%s\n"
	logged = cilog.Failure{Output: fmt.Sprintf(testify, 7, "Should be true")}
	require.True(t, logged.Resembles(fmt.Sprintf(testify, 9, "Should be true"), 0))
	require.False(t, logged.Resembles(fmt.Sprintf(testify, 9, "Not equal:"), 0))

	require.True(t, cilog.Failure{}.Resembles("", 0))
	require.True(t, cilog.Failure{}.Resembles("    a_test.go:3: no\n", 3), "the log hid the test's output")
	require.False(t, cilog.Failure{}.Resembles("panic: boom\n", 0))

	crash := cilog.Failure{Output: "panic: index out of range [5] [recovered, repanicked]\n\t/src/a.go:7 +0x1d\n"}
	require.True(t, crash.Resembles("panic: index out of range [9]\n", 0))
	require.False(t, crash.Resembles("panic: boom\n", 0))
}

func TestAFailureIsKnownByItsErrorAndARaceByItsReport(t *testing.T) {
	logged := cilog.Failure{Output: "    a_test.go:11: corrupted\n    a_test.go:9: server stopped\n"}
	require.True(t, logged.Resembles("    a_test.go:12: corrupted\n", 12))
	require.False(t, logged.Resembles("    a_test.go:13: something else\n    a_test.go:9: server stopped\n", 13))
	require.True(t, cilog.Failure{Output: "    testing.go:1712: race detected during execution of test\n"}.Resembles("WARNING: DATA RACE\n", 5))
}
