package latelog

import (
	"testing"
	"testing/synctest"
)

func work() error { return nil }

func TestLogsAfterSignalling(t *testing.T) {
	done := make(chan bool)
	go func() {
		close(done)
		t.Log("done") // want "nothing waits for this goroutine's last call"
	}()
	<-done
}

func TestLogsWhenStopped(t *testing.T) {
	go func() {
		for {
			select {
			case <-t.Context().Done():
				t.Logf("stopped") // want "panics if the test has ended"
				return
			default:
				t.Log("working")
			}
		}
	}()
}

func TestSignalsLast(t *testing.T) {
	first, second := make(chan bool), make(chan bool)
	go func() {
		t.Log("done")
		close(first)
	}()
	go func() {
		defer close(second)
		t.Log("done")
	}()
	<-first
	<-second
}

func TestLogsOnlyAnError(t *testing.T) {
	go func() {
		if err := work(); err != nil {
			t.Log(err)
		}
	}()
}

func TestInABubble(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		go func() { t.Log("done") }()
	})
}
