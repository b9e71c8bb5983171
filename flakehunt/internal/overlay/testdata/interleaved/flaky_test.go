// Package interleaved is run by the tests of the interleave source. Comments such as "at: NAME" mark lines for them.
package interleaved

import (
	"os"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

func TestLostUpdate(t *testing.T) {
	var balance atomic.Int64
	var wg sync.WaitGroup
	for range 2 {
		wg.Add(1)
		go func() {
			defer wg.Done()
			old := balance.Load() // at: reads the balance
			balance.Store(old + 1)
		}()
	}
	wg.Wait()
	if balance.Load() != 2 {
		t.Fatal("lost an update")
	}
}

func TestLockOrder(t *testing.T) {
	var a, b sync.Mutex
	done := make(chan bool)
	go func() {
		a.Lock() // at: takes a
		b.Lock() // at: wants b
		b.Unlock()
		a.Unlock()
		close(done)
	}()
	b.Lock() // at: takes b
	a.Lock() // at: wants a
	a.Unlock()
	b.Unlock()
	<-done
}

func TestDeadline(t *testing.T) {
	expiry := time.Now().Add(5 * time.Millisecond) // at: sets the deadline
	if time.Now().After(expiry) {
		t.Fatal("expired")
	}
}

func TestRoomyDeadline(t *testing.T) {
	done := make(chan bool, 1)
	go func() { // at: starts the slow worker
		time.Sleep(time.Millisecond)
		done <- true
	}()
	select {
	case <-done:
	case <-time.After(400 * time.Millisecond): // at: sets the roomy deadline
		t.Fatal("timed out")
	}
}

// TestFileTime passes in real time only.
func TestFileTime(t *testing.T) {
	path := t.TempDir() + "/file"
	modified := func() time.Time {
		os.WriteFile(path, []byte("x"), 0o600)
		info, _ := os.Stat(path)
		return info.ModTime()
	}
	first := modified()
	time.Sleep(300 * time.Millisecond)
	if modified().Sub(first) < 280*time.Millisecond {
		t.Fatal("the file is not newer")
	}
}

func TestLeavesASender(t *testing.T) {
	result := make(chan int)
	go func() { // at: starts the sender
		time.Sleep(time.Minute)
		result <- 1 // at: sends
	}()
	select {
	case <-result:
	case <-time.After(time.Millisecond):
	}
}

func TestLeavesAReceiver(t *testing.T) {
	jobs := make(chan int)
	go func() { <-jobs }()
}

// TestFirstOfMany logs which of its goroutines ran first.
func TestFirstOfMany(t *testing.T) {
	const many = 4
	var first atomic.Int64
	var ready, done sync.WaitGroup
	start := make(chan bool)
	for i := range int64(many) {
		ready.Add(1)
		done.Add(1)
		go func() {
			defer done.Done()
			ready.Done()
			<-start
			first.CompareAndSwap(0, i+1)
		}()
	}
	ready.Wait()
	close(start)
	done.Wait()
	t.Log("first:", first.Load())
}

func TestOrderOfWorkers(t *testing.T) {
	var mu sync.Mutex
	var done sync.WaitGroup
	var order []int
	for i := range 3 {
		done.Add(1)
		go func() {
			defer done.Done()
			mu.Lock()
			defer mu.Unlock()
			order = append(order, i)
		}()
	}
	mu.Lock()
	t.Log("finished before the loop ended:", len(order))
	mu.Unlock()
	done.Wait()
	t.Log("order:", order)
}
