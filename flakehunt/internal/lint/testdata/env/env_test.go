package env

import (
	"os"
	"testing"
)

func TestLeaks(t *testing.T) {
	os.Setenv("MODE", "fast") // want "MODE stays set after this test; use t.Setenv"
	os.Chdir("testdata")      // want "use t.Chdir"
	os.Setenv("OTHER", "1")
	os.Unsetenv("OTHER")
}

func TestDefers(t *testing.T) {
	defer os.Setenv("MODE", os.Getenv("MODE"))
	os.Setenv("MODE", "fast")
}

func TestCleansUp(t *testing.T) {
	t.Cleanup(func() { os.Clearenv() })
	os.Setenv("MODE", "fast")
}

func TestHasSetenvRestoreIt(t *testing.T) {
	t.Setenv("MODE", "slow")
	os.Setenv("MODE", "fast")
	t.Chdir("a")
	os.Chdir("b")
}

func keep(t *testing.T) { t.Cleanup(wipe) }

func wipe() { os.Unsetenv("MODE") }

func TestUsesAHelper(t *testing.T) {
	keep(t)
	os.Setenv("MODE", "fast")
}

func TestAsAChildProcess(t *testing.T) {
	if os.Getenv("CHILD") == "" {
		return
	}
	os.Setenv("MODE", "fast")
}

func TestMain(m *testing.M) {
	os.Setenv("MODE", "fast")
	m.Run()
}

func TestChangesNothing(t *testing.T) {
	os.Setenv("PATH", os.Getenv("PATH"))
	os.Chdir(".")
}

func TestChecksTheError(t *testing.T) {
	if err := os.Setenv("LEVEL", "2"); err != nil { // want "LEVEL stays set"
		t.Fatal(err)
	}
}

func TestHasNoFixWithParallelSubtests(t *testing.T) {
	os.Setenv("COLOUR", "red") // want "COLOUR stays set"
	t.Run("", func(t *testing.T) { t.Parallel() })
}
