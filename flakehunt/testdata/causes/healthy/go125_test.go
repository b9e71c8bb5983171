//go:build go1.25

package healthy

import (
	"context"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

func TestFakeTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		defer cancel()
		go time.Sleep(time.Microsecond)
		<-ctx.Done()
		if elapsed := time.Since(start); elapsed != time.Millisecond || start.UTC().Year() != 2000 {
			t.Errorf("%v passed since %v", elapsed, start)
		}
	})
}

// The go statement is the standard library's.
func TestWaitGroupGo(t *testing.T) {
	var group sync.WaitGroup
	done := false
	group.Go(func() { done = true })
	group.Wait()
	if !done {
		t.Error("the goroutine has not run")
	}
}
