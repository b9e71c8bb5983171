package timing

import (
	"sync/atomic"
	"testing"
	"time"
)

var debugging atomic.Bool

func TestDebugs(t *testing.T) {
	t.Parallel()
	debugging.Store(true)
	time.Sleep(time.Millisecond) // blame TestStaysQuiet schedule TestDebugs
	debugging.Store(false)
}

func TestStaysQuiet(t *testing.T) {
	t.Parallel()
	time.Sleep(7 * time.Millisecond)
	if debugging.Load() {
		t.Error("debugging is on")
	}
}
