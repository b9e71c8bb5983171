//go:build go1.25

package interleaved

import (
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func TestRepeatableBubble(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var woken atomic.Int64
		for range 5 {
			go func() {
				time.Sleep(time.Hour)
				woken.Add(1)
			}()
		}
		time.Sleep(time.Hour)
		synctest.Wait()
		if woken.Load() != 5 {
			t.Fatal(woken.Load())
		}
	})
}
