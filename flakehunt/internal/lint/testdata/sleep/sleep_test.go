package sleep

import (
	"net"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

type server struct{}

func (server) ListenAndServe() {}

func TestGoroutine(t *testing.T) {
	done := false
	go func() { done = true }()
	time.Sleep(time.Millisecond) // want "sleeping does not ensure that done has been set; wait on a channel"
	if !done {
		t.Fail()
	}
}

func TestCallback(t *testing.T) {
	var calls atomic.Int32
	time.AfterFunc(0, func() { calls.Add(1) })
	time.Sleep(time.Millisecond) // want "calls has been set"
	if calls.Load() != 1 {
		t.Fail()
	}
	time.Sleep(time.Millisecond)
	if calls.Load() != 1 { // and no more
		t.Fail()
	}
}

func TestServer(t *testing.T) {
	go server{}.ListenAndServe()
	time.Sleep(time.Millisecond) // want "the server is listening"
	net.Dial("tcp", "localhost:1")
}

func TestNothingHappens(t *testing.T) {
	var calls int32
	time.AfterFunc(time.Hour, func() { atomic.AddInt32(&calls, 1) })
	time.Sleep(time.Millisecond)
	if atomic.LoadInt32(&calls) != 0 {
		t.Fail()
	}
}

func TestAlsoWaits(t *testing.T) {
	done, finished := false, make(chan bool)
	go func() { done = true; close(finished) }()
	time.Sleep(time.Millisecond)
	<-finished
	if !done {
		t.Fail()
	}
}

func TestInABubble(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		done := false
		go func() { done = true }()
		time.Sleep(time.Millisecond)
		if !done {
			t.Fail()
		}
	})
}

func throttle(f func()) func() { return f }

func TestCallbackMayBeSynchronous(t *testing.T) {
	calls := 0
	throttle(func() { calls++ })()
	time.Sleep(time.Millisecond)
	if calls != 1 {
		t.Fail()
	}
}

func TestBodyInABubble(t *testing.T) { synctest.Test(t, bubbleBody) }

func bubbleBody(t *testing.T) {
	done := false
	go func() { done = true }()
	time.Sleep(time.Millisecond)
	if !done {
		t.Fail()
	}
}

func TestLatenessIsNoFailure(t *testing.T) {
	var done atomic.Bool
	go func() { done.Store(true) }()
	time.Sleep(time.Millisecond)
	if !done.Load() {
		t.Skip("too slow today")
	}
}

func TestLockWaits(t *testing.T) {
	var mu sync.Mutex
	done := false
	mu.Lock()
	go func() { done = true; mu.Unlock() }()
	time.Sleep(time.Millisecond)
	mu.Lock()
	if !done {
		t.Fail()
	}
}
