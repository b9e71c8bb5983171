package interleaved

import (
	"sync"
	"sync/atomic"
	"testing"
)

// The tests named TestCost… do nothing but synchronise, which is the worst case for the hooks.

func inGoroutines(goroutines, operations int, do func()) {
	var wg sync.WaitGroup
	start := make(chan bool)
	for range goroutines {
		wg.Add(1)
		go func() {
			defer wg.Done()
			<-start
			for range operations / goroutines {
				do()
			}
		}()
	}
	close(start)
	wg.Wait()
}

func TestCostMutex(*testing.T) {
	var mu sync.Mutex
	inGoroutines(4, 1_000_000, func() { mu.Lock(); mu.Unlock() })
}

func TestCostChannel(*testing.T) {
	tokens := make(chan bool, 2)
	inGoroutines(4, 1_000_000, func() { tokens <- true; <-tokens })
}

func TestCostAtomic(*testing.T) {
	var n atomic.Int64
	inGoroutines(4, 2_000_000, func() { n.Add(1) })
}

func TestCostAtomicAmong5000(*testing.T) {
	var n atomic.Int64
	inGoroutines(5000, 2_000_000, func() { n.Add(1) })
}
