package parallel

import (
	"os"
	"sync"
	"testing"
)

func TestChangesDirectory(t *testing.T) {
	t.Parallel()
	os.Chdir("a") // want "this parallel test changes the working directory for the tests that run beside it"
	defer os.Chdir("..")
}

func TestInASubtest(t *testing.T) {
	t.Parallel()
	t.Run("serial itself", func(t *testing.T) {
		os.Setenv("MODE", "a") // want "changes the environment"
	})
	t.Run("parallel", func(t *testing.T) {
		t.Parallel()
		os.Stdout = nil // want "changes os.Stdout"
	})
}

func TestSerialWithParallelSubtests(t *testing.T) {
	os.Setenv("MODE", "a")
	t.Run("reads", func(t *testing.T) { t.Parallel() })
}

var environment sync.Mutex

func TestTakesTurns(t *testing.T) {
	t.Parallel()
	environment.Lock()
	defer environment.Unlock()
	os.Setenv("MODE", "a")
}

func TestAsAChildProcess(t *testing.T) {
	t.Parallel()
	if os.Getenv("CHILD") == "" {
		return
	}
	os.Chdir("a")
}

func TestSetsWhatIsSet(t *testing.T) {
	t.Parallel()
	for _, entry := range os.Environ() {
		os.Setenv(entry[:1], entry[2:])
	}
}
