package shared

import (
	"os"
	"path/filepath"
	"runtime/pprof"
	"strings"
	"testing"
)

func TestRegistersOnce(t *testing.T) {
	if !Register("a") {
		t.Fatal("registered twice")
	}
}

func TestServes(t *testing.T) { Serve() }

var add = (&Counter{}).Add

func TestCountsFromOne(t *testing.T) {
	own := &Counter{}
	own.Add()
	got := add() // blame TestCountsFromOne repeat
	own.Add()
	if got != 1 {
		t.Fatalf("got %d", got)
	}
}

func TestDefaultMode(t *testing.T) {
	if os.Getenv("SHARED_MODE") != "" {
		t.Fatal("a mode is set")
	}
}

func TestReadsOwnSource(t *testing.T) {
	if _, err := os.Stat("shared.go"); err != nil {
		t.Fatal(err)
	}
}

func TestNoWorkerRuns(t *testing.T) {
	var stacks strings.Builder
	pprof.Lookup("goroutine").WriteTo(&stacks, 2)
	if strings.Contains(stacks.String(), "TestStartsWorker") {
		t.Fatal("a worker is running")
	}
}

func TestLocks(t *testing.T) {
	lock, err := os.OpenFile(filepath.Join(os.TempDir(), "lock"), os.O_CREATE|os.O_EXCL, 0o600) // blame TestLocks repeat
	if err != nil {
		t.Fatal("the lock is held")
	}
	lock.Close()
}

func TestModes(t *testing.T) {
	os.Setenv("SHARED_MODE", "first")
	for range 8 {
		t.Log(os.Getenv("SHARED_MODE"))
	}
	os.Unsetenv("SHARED_MODE")
	t.Run("second", func(t *testing.T) {
		os.Setenv("SHARED_MODE", "second") // blame TestDefaultMode test-order TestModes
	})
	t.Log("done")
}

func TestGoesUp(t *testing.T) {
	t.Setenv("SHARED_OTHER", "restored")
	if err := os.Chdir(".."); err != nil { // blame TestReadsOwnSource test-order TestGoesUp
		t.Fatal(err)
	}
}

func TestStartsWorker(t *testing.T) {
	jobs := make(chan int)
	go func() { // blame TestNoWorkerRuns test-order TestStartsWorker
		for range jobs {
		}
	}()
	t.Log("started")
}
