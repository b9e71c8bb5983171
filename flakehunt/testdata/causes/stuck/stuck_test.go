package stuck

import (
	"math/rand/v2"
	"sync/atomic"
	"testing"
	"time"
)

func TestReply(t *testing.T) {
	replies := make(chan int, 1)
	if rand.IntN(12) != 0 {
		replies <- 1
	}
	<-replies // blame TestReply random
}

type worker struct{ jobs []int }

func (w *worker) start(index int, done chan<- int) { go w.take(index, done) }

func (w *worker) take(index int, done chan<- int) { done <- w.jobs[index] }

func TestBackgroundPanic(t *testing.T) {
	done := make(chan int)
	w := worker{jobs: []int{1, 2, 3, 4}}
	w.start(rand.IntN(5), done) // blame TestBackgroundPanic random
	<-done
}

func TestBehindTheOthers(t *testing.T) {}

func TestOutlivedByItsGoroutine(t *testing.T) {
	var current atomic.Pointer[atomic.Int32]
	current.Store(new(atomic.Int32))
	defer current.Store(nil)
	go func() { current.Load().Add(1) }() // blame TestOutlivedByItsGoroutine schedule
	time.Sleep(6 * time.Millisecond)
}
