package failure_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/snag/snag/flakehunt/internal/failure"
	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/flakehunt/internal/srcfile"
)

const testFile = `package m
func TestA(t *testing.T) {
	t.Logf("starting")
	t.Errorf("got %d", n)
	err := open()
	t.Fatal(err)
	t.Errorf("got %d", n)
	go worker()
}
`

// treeWith makes a package whose a_test.go is source, and a function that puts its directory in place of DIR.
func treeWith(t *testing.T, source string) (*srcfile.Tree, func(string) string) {
	t.Helper()
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "a_test.go"), []byte(source), 0o644))
	return &srcfile.Tree{Dir: dir, Module: dir}, strings.NewReplacer("DIR", filepath.ToSlash(dir)).Replace
}

// Baselines hold these ids, as the first release wrote them. They must never change.
func TestKeysAndIDsStayAsReleased(t *testing.T) {
	tree, inDir := treeWith(t, testFile)
	failed := func(output string) failure.Failure {
		f, _ := failure.Failed(tree, inDir(output))
		return f
	}
	const stack = "\n\ngoroutine 7 [chan receive]:\nexample.com/m.(*Pool).work.func2(0x1)\n\tDIR/a_test.go:4 +0x1d\n"
	race, _ := failure.Race(tree, inDir("WARNING: DATA RACE\nRead at 0x01 by goroutine 8:\n  example.com/m.read()\n      DIR/a_test.go:3 +0x3a\n\n"+
		"Previous write at 0x01 by goroutine 7:\n  example.com/m.TestA.func1()\n      DIR/a_test.go:4 +0x44\n"))
	for _, row := range []struct {
		got     failure.Failure
		symptom report.Symptom
		key, id string
	}{
		{failed("    a_test.go:3: starting\n    a_test.go:4: got 7\n"), report.Failure, `failure t.Errorf("got %d", n)`, "29f77a6a"},
		{failed("    a_test.go:7: got 7\n"), report.Failure, `failure t.Errorf("got %d", n)'`, "aa448b14"},
		{failed("    a_test.go:6: no such file\n"), report.Failure, `failure err := open() t.Fatal(err)`, "06498ffe"},
		{failed("    /elsewhere/helper.go:6: no\n"), report.Failure, "failure helper.go", "402f53f7"},
		{failed("got:\n1\nwant:\n2\n"), report.Failure, "failure", "24a12d20"},
		{failed("    a_test.go:8: [rapid] failed after 3 tests: got 7\n        To reproduce, specify -rapid.seed=1\n    a_test.go:4: got 7\n"),
			report.Failure, `failure t.Errorf("got %d", n)`, "29f77a6a"},
		{failed("Summarizing 1 Failure:\n  [FAIL] Pool [It] drains\n  DIR/a_test.go:4\n"), report.Failure, "spec Pool drains", "df2c7f13"},
		{failure.ParseCrash(inDir("panic: boom 7" + stack)).Panic(tree), report.Panic, "panic work", "e7634b7b"},
		{failure.ParseCrash(inDir("fatal error: runtime: out of memory" + stack)).Panic(tree), report.Panic, "out of memory", "36201c23"},
		{failure.ParseCrash(inDir("panic: unexpected call to os.Exit(0) during test" + stack)).Panic(tree), report.Exit, "exit work", "22e2ea9d"},
		{failure.ParseCrash(inDir("SIGQUIT: quit"+stack)).Hang(tree, "TestA", false), report.Deadlock, "hang", "f20800ea"},
		{failure.ParseCrash("").Hang(tree, "TestA", false), report.Timeout, "hang", "f20800ea"},
		{race, report.Race, "race TestA read", "423e1d07"},
	} {
		require.Equal(t, row.symptom, row.got.Symptom, row.key)
		require.Equal(t, row.key, row.got.Key)
		require.Equal(t, row.id, report.ID("example.com/m", "TestA", row.got.Key), row.key)
	}
}
