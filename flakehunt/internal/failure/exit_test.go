package failure_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/snag/snag/flakehunt/internal/failure"
)

const exiting = `package m
func TestA(t *testing.T) {
	log.Printf("worker %s started", name)
	log.Fatalf("no route to %s", name)
	fmt.Fprintln(os.Stderr, "disk is full")
	os.Exit(1)
	err = fmt.Errorf("user %s is unknown", name)
	go worker()
}

func Example_other() {
	// Output: 1
}

func Example() {
	// Unordered output:
	// 2
}
`

func TestExitsDifferByStatusAndMessageButNotByValues(t *testing.T) {
	tree, inDir := treeWith(t, exiting)
	const at = "2026/03/01 10:00:00 "
	for _, row := range []struct {
		status, output, key string
		line                int
	}{
		{"exit status 3", "", "exit, exit status 3", 0},
		{"exit status 1", at + "no route to alpha\n", "exit, exit status 1, no route to %s", 4},
		{"exit status 1", at + "no route to beta\n" + at + "worker b started\n", "exit, exit status 1, no route to %s", 4},
		{"exit status 1", "disk is full\n", "exit, exit status 1, disk is full", 5},
		{"exit status 1", at + "user ann is unknown\n", "exit, exit status 1, user %s is unknown", 0},
		{"exit status 1", at + "dial tcp 127.0.0.1:41: connection refused\n", "exit, exit status 1, dial tcp connection refused", 0},
		{"exit status 1", at + "worker a started\n", "exit, exit status 1", 0},
		{"exit status 1", "    a_test.go:3: disk is full\n", "exit, exit status 1", 0},
		{"signal: aborted (core dumped)", "disk is full\n", "exit, signal: aborted", 0},
		{"exit status 1", "goleak: Errors on successful test run: " + inDir(leaked), "exit, exit status 1, goleak", 8},
	} {
		f := failure.Exited(tree, row.status, "in the test", row.output)
		require.Equal(t, row.key, f.Key, row.output)
		require.Equal(t, row.line, f.At.Number, row.output)
		require.Equal(t, "exit", f.FormerKey, "the first release gave every exit this key, and baselines hold it")
	}
	require.Equal(t, "exit status 1 in the test, after: no route to beta",
		failure.Exited(tree, "exit status 1", "in the test", at+"no route to beta\n"+at+"worker b started\n").Says)
}

func TestAnExampleFailsAtItsExpectedOutput(t *testing.T) {
	tree, _ := treeWith(t, exiting)
	require.Equal(t, 12, failure.ExampleLine(tree, "Example_other").Number)
	require.Equal(t, 16, failure.ExampleLine(tree, "Example").Number)
	require.Zero(t, failure.ExampleLine(tree, "ExampleGone"))
}
