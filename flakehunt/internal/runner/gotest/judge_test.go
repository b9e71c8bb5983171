package gotest

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/snag/snag/flakehunt/internal/goflags"
	"github.com/snag/snag/flakehunt/internal/overlay"
	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/flakehunt/internal/runner"
	"github.com/snag/snag/flakehunt/internal/srcfile"
)

const testFile = `package m
	t.Logf("starting")
	t.Errorf("got %d", n)
	count++
`

// judged plays output a byte at a time. In it ¦ is the frame mark and DIR the package's directory.
// Output without any mark is taken as that of plain -test.v.
func judged(t *testing.T, output string, end ending) *runner.Result {
	t.Helper()
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "a_test.go"), []byte(testFile), 0o644))
	result := &runner.Result{Outcomes: map[string]runner.Outcome{}}
	script := newTranscript(&result.Trace, false, nil)
	script.raceBuild, script.unframed = true, !strings.Contains(output, "¦")
	for _, b := range []byte(strings.NewReplacer("¦", "\x16", "DIR", filepath.ToSlash(dir)).Replace(output)) {
		_, err := script.Write([]byte{b})
		require.NoError(t, err)
	}
	script.close()
	judge(script, &srcfile.Tree{Dir: dir, Module: dir}, end, result)
	return result
}

func TestASubtestFailsOnceAndByItsError(t *testing.T) {
	result := judged(t, `¦=== RUN   TestA
¦=== RUN   TestA/x
    a_test.go:2: starting
    a_test.go:3: got 7
        and more
no newline¦--- FAIL: TestA/x (0.00s)
¦=== NAME  TestA
¦--- FAIL: TestA (0.00s)
¦FAIL
`, ending{code: 1})
	require.Equal(t, map[string]runner.Outcome{"TestA": runner.SubtestFailed, "TestA/x": runner.Failed}, result.Outcomes)
	require.Len(t, result.Failures, 1)
	require.Equal(t, "got 7 and more", result.Failures[0].Says)
	require.Equal(t, `failure t.Errorf("got %d", n)`, result.Failures[0].Key, "the key holds no line number and no value")
}

func TestAnErrorAfterOutputWithoutANewlineIsSeen(t *testing.T) {
	result := judged(t, "¦=== RUN   TestA\nworking...    a_test.go:3: got 7\n¦--- FAIL: TestA (0.00s)\n", ending{code: 1})
	require.Equal(t, "got 7", result.Failures[0].Says)
	require.Equal(t, 3, result.Failures[0].At.Number)
}

func TestFailNowOnTheParentIsTheSubtestsFailure(t *testing.T) {
	result := judged(t, `¦=== RUN   TestA
¦=== RUN   TestA/x
¦=== NAME  TestA
    a_test.go:3: got 7
¦=== NAME  TestA/x
    testing.go:1913: test executed panic(nil) or runtime.Goexit: subtest may have called FailNow on a parent test
¦--- FAIL: TestA/x (0.00s)
¦--- FAIL: TestA (0.00s)
`, ending{code: 1})
	require.Equal(t, map[string]runner.Outcome{"TestA": runner.SubtestFailed, "TestA/x": runner.Failed}, result.Outcomes)
	require.Equal(t, "got 7", result.Failures[0].Says)
}

func TestANilDereferenceIsOnePanic(t *testing.T) {
	result := judged(t, `¦=== RUN   TestA
¦--- FAIL: TestA (0.00s)
panic: runtime error: invalid memory address or nil pointer dereference [recovered, repanicked]
[signal SIGSEGV: segmentation violation code=0x1 addr=0x0 pc=0x52eb8f]

goroutine 7 [running]:
m.TestA(0x0?)
	DIR/a_test.go:4 +0x2f
testing.tRunner(0x0?, 0x0?)
	/go/src/testing/testing.go:2036 +0xea
`, ending{code: 2})
	require.Len(t, result.Failures, 1)
	require.Equal(t, "panic: runtime error: invalid memory address or nil pointer dereference", result.Failures[0].Says)
}

func TestForgedResultsAreOutput(t *testing.T) {
	result := judged(t, `¦=== RUN   TestA
--- FAIL: TestA (0.00s)
¦--- FAIL: TestB (0.00s)
    a_test.go:2: ¦--- FAIL: TestA (0.00s)
        ¦--- FAIL: TestA (0.00s)
panic: only words
WARNING: DATA RACE
==================
tree
        ¦--- PASS: TestA (0.00s)
¦PASS
`, ending{})
	require.Equal(t, map[string]runner.Outcome{"TestA": runner.Passed}, result.Outcomes)
	require.Empty(t, result.Failures)
}

func TestAStrayPanicBelongsToTheTestThatStartedIt(t *testing.T) {
	const crash = `¦=== RUN   TestA
¦--- PASS: TestA (0.00s)
¦=== RUN   TestB
RECORDpanic: boom

goroutine 7 [running]:
example.com/m.work(0x1)
	DIR/a_test.go:4 +0x1d
created by example.com/m.CREATOR in goroutine 6
	DIR/a_test.go:2 +0x2f
`
	for _, row := range []struct{ record, creator, want string }{
		{"", "TestA.func1", "TestA"}, {overlay.RecordMark + "crash\tTestA\n", "Start", "TestA"}, {"", "Start", "TestB"},
	} {
		result := judged(t, strings.NewReplacer("RECORD", row.record, "CREATOR", row.creator).Replace(crash), ending{code: 2})
		require.Len(t, result.Failures, 1)
		f := result.Failures[0]
		require.Equal(t, row.want, f.Test)
		require.Equal(t, row.want == "TestB", f.Guessed, "only the running test is a guess")
		require.Equal(t, 4, f.At.Number)
	}
}

func TestARaceSparesTheTestsThatWereOnlyRunning(t *testing.T) {
	result := judged(t, `¦=== RUN   TestA
¦--- PASS: TestA (0.00s)
¦=== RUN   TestB
==================
WARNING: DATA RACE
Read at 0x00c000012 by goroutine 8:
  example.com/m.read()
      DIR/a_test.go:3 +0x3a

Previous write at 0x00c000012 by goroutine 7:
  example.com/m.TestA.func1()
      DIR/a_test.go:4 +0x44
==================
    testing.go:1712: race detected during execution of test
¦--- FAIL: TestB (0.00s)
¦FAIL
`, ending{code: 1})
	require.Equal(t, map[string]runner.Outcome{"TestA": runner.Failed, "TestB": runner.Interrupted}, result.Outcomes)
	require.Equal(t, "data race: a write at a_test.go:4 and a read at a_test.go:3", result.Failures[0].Says)
}

func TestARaceAfterTheLastTestIsARace(t *testing.T) {
	const output = `¦=== RUN   TestA
¦--- PASS: TestA (0.00s)
¦PASS
==================
WARNING: DATA RACE
Write at 0x00c000012 by goroutine 7:
  example.com/m.TestA.func1()
      DIR/a_test.go:4 +0x44
==================
`
	for _, code := range []int{66, 1} {
		result := judged(t, output, ending{code: code})
		require.Len(t, result.Failures, 1, "exit status %d", code)
		require.Equal(t, report.Race, result.Failures[0].Symptom, "exit status %d", code)
		require.Equal(t, "TestA", result.Failures[0].Test)
	}
}

func TestParallelTestsOfOneNameCountAsOne(t *testing.T) {
	const start = "¦=== RUN   TestA\n¦=== PAUSE TestA\n¦=== RUN   TestA\n¦=== PAUSE TestA\n¦=== CONT  TestA\n¦=== CONT  TestA\n"
	const passes, fails = "¦--- PASS: TestA (0.00s)\n", "¦=== NAME  TestA\n    a_test.go:3: got 7\n¦--- FAIL: TestA (0.00s)\n"
	for _, output := range []string{start + passes + fails, start + fails + passes} {
		result := judged(t, output+"¦FAIL\n", ending{code: 1})
		require.Equal(t, map[string]runner.Outcome{"TestA": runner.Failed}, result.Outcomes)
		require.Len(t, result.Failures, 1)
		require.Equal(t, "got 7", result.Failures[0].Says)
	}
}

func TestPlainVerboseOutputGivesTheSameVerdicts(t *testing.T) {
	const start = "=== RUN   TestA\n=== RUN   TestA/x\nno newline=== RUN   TestA/y\n"
	const results = "--- FAIL: TestA (0.00s)\n    --- PASS: TestA/x (0.00s)\n    --- FAIL: TestA/y (0.00s)\n"
	for symptom, result := range map[report.Symptom]*runner.Result{
		report.Failure: judged(t, start+"    a_test.go:3: got\n        === RUN   TestQuoted\n"+results+"FAIL\n", ending{code: 1}),
		report.Panic:   judged(t, start+results+"panic: boom\n\ngoroutine 7 [running]:\ntesting.tRunner(0x0)\n\t/go/src/testing/testing.go:20 +0xea\n", ending{code: 2}),
		report.Timeout: judged(t, start, ending{code: -1, hung: true}),
	} {
		require.Len(t, result.Failures, 1, symptom)
		require.Equal(t, "TestA/y", result.Failures[0].Test, symptom)
		require.Equal(t, symptom, result.Failures[0].Symptom)
		require.Len(t, result.Outcomes, 3, "TestA, x and y")
	}
}

func TestAHangIsJudgedByItsStack(t *testing.T) {
	for state, want := range map[string]report.Symptom{"runnable": report.Livelock, "chan receive, 2 minutes": report.Deadlock, "sleep": report.Timeout} {
		result := judged(t, `¦=== RUN   TestA
SIGQUIT: quit

goroutine 0 gp=0x1 m=0 mp=0x2 [idle]:
runtime.futex(0x1)
	/go/src/runtime/sys_linux_amd64.s:557 +0x21 fp=0x1 sp=0x2 pc=0x3

goroutine 6 gp=0x1 m=nil [`+state+`]:
example.com/m.TestA(0xc0)
	DIR/a_test.go:4 +0x1d fp=0x1 sp=0x2 pc=0x3
`, ending{code: 2, hung: true, busy: true})
		require.Equal(t, want, result.Failures[0].Symptom, state)
		require.Equal(t, 4, result.Failures[0].At.Number, state)
	}
}

func TestEndlessOutputStaysBounded(t *testing.T) {
	script := newTranscript(&overlay.Trace{}, false, nil)
	chunk := bytes.Repeat([]byte("x"), 32<<10)
	for _, text := range append(append([][]byte{[]byte("\x16=== RUN   TestA\nfirst")}, bytes.SplitAfter(bytes.Repeat(append(chunk, ' '), 100), []byte(" "))...), []byte("last\x16--- PASS: TestA (0.00s)\n")) {
		_, err := script.Write(text)
		require.NoError(t, err)
	}
	log := script.log.String()
	require.Less(t, len(log), 2*maxLog+100, "3 MiB in one line keeps only its head and tail")
	require.Contains(t, log, "first")
	require.Contains(t, log, "last")
	require.Equal(t, runner.Passed, script.attempts[0].outcome)
}

func TestShuffleSeedForGivesTheOrder(t *testing.T) {
	tests := []string{"TestA", "TestB", "TestC", "ExampleD"}
	seed, found := shuffleSeedFor(tests, []string{"TestA", "TestC", "ExampleD"})
	require.True(t, found)
	require.Zero(t, seed, "source order needs no shuffle")
	seed, found = shuffleSeedFor(tests, []string{"TestC", "TestB", "TestA"})
	require.True(t, found)
	require.Positive(t, seed)
}

func TestPatternsLeaveOutWhatHangsAndWhatIsSkipped(t *testing.T) {
	s := &Suite{workspace: &Workspace{Options: Options{Flags: &goflags.Flags{Skip: "TestB|TestC/slow"}}}}
	run, skip := s.patterns(launch{skip: []string{"TestHangs"}})
	require.Empty(t, run)
	require.Equal(t, "^TestHangs$|TestB|TestC/slow", skip)

	run, skip = s.patterns(launch{job: runner.Job{Tests: []string{"TestAlpha", "TestB"}}, all: []string{"TestAlpha", "TestB", "TestC"}})
	require.Equal(t, "^TestA", run)
	require.Empty(t, skip, "with a second pattern, the testing package compiles both again for every test")
}
