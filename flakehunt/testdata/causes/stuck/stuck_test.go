package stuck

import (
	"math/rand/v2"
	"testing"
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
