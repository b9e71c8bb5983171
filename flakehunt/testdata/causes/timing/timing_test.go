package timing

import (
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// decoys is properly synchronised work with sites of every kind.
func decoys() {
	var group sync.WaitGroup
	results := make(chan int, 1)
	group.Add(1)
	go func() { results <- 1; group.Done() }()
	group.Wait()
	<-results
}

func TestSleepsForWorker(t *testing.T) {
	decoys()
	var done atomic.Bool
	go done.Store(true) // blame TestSleepsForWorker schedule
	time.Sleep(5 * time.Millisecond)
	if !done.Load() {
		t.Error("the worker has not run")
	}
}

func TestSleepsAsLongAsTheDelay(t *testing.T) {
	var done atomic.Bool
	go done.Store(true) // blame TestSleepsAsLongAsTheDelay schedule
	time.Sleep(9 * time.Millisecond)
	if !done.Load() {
		t.Error("the worker has not run")
	}
}

func TestExpiry(t *testing.T) {
	var expired atomic.Bool
	time.AfterFunc(time.Millisecond, func() { expired.Store(true) }) // blame TestExpiry schedule
	time.Sleep(6 * time.Millisecond)
	if !expired.Load() {
		t.Error("the entry has not expired")
	}
	decoys()
}

type account struct {
	mu      sync.RWMutex
	balance int
}

func (a *account) deposit() {
	a.mu.RLock()
	balance := a.balance
	a.mu.RUnlock() // blame TestLostUpdate interleaving
	a.mu.Lock()    // blame TestLostUpdate interleaving
	a.balance = balance + 1
	a.mu.Unlock()
}

func TestLostUpdate(t *testing.T) {
	var a account
	var group sync.WaitGroup
	group.Add(2)
	go func() { a.deposit(); group.Done() }()
	go func() { a.deposit(); group.Done() }()
	group.Wait()
	if a.balance != 2 {
		t.Errorf("two deposits came to %d", a.balance)
	}
}

func TestSignalBeforeWrite(t *testing.T) {
	decoys()
	var value atomic.Int64
	changed, signalled := sync.NewCond(&sync.Mutex{}), false
	go func() {
		changed.L.Lock()
		signalled = true
		changed.L.Unlock()  // blame TestSignalBeforeWrite interleaving
		changed.Broadcast() // blame TestSignalBeforeWrite interleaving
		value.Store(7)
	}()
	changed.L.Lock()
	for !signalled {
		changed.Wait()
	}
	changed.L.Unlock()
	if got := value.Load(); got != 7 {
		t.Errorf("read %d before the write", got)
	}
}

func TestUnguardedCounter(t *testing.T) {
	count := 0
	var group sync.WaitGroup
	for range 2 {
		group.Add(1)
		go func() { count++; group.Done() }() // blame TestUnguardedCounter data-race
	}
	group.Wait()
}

func TestStopsBeforeTheJob(t *testing.T) {
	stop, jobs, worked := make(chan struct{}), make(chan int), make(chan bool)
	close(stop)
	time.AfterFunc(6*time.Millisecond, func() { close(jobs) })
	go func() { // blame TestStopsBeforeTheJob schedule
		select {
		case <-stop:
			worked <- false
		case <-jobs:
			worked <- true
		}
	}()
	if <-worked {
		t.Error("took a job after the stop")
	}
}

func TestRoomyTimeout(t *testing.T) {
	done := make(chan struct{})
	go func() { decoys(); close(done) }()
	select {
	case <-done:
	case <-time.After(5 * time.Second):
		t.Error("timed out")
	}
}
