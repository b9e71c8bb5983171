// Package gen is what generators draw from. One generator serves every
// engine, since rapid, gopter, fuzz bytes and a seeded PRNG are each a Source.
package gen

import "slices"

// A Source makes a generator's choices. Zero is always the simplest choice:
// rapid shrinks towards it, and fuzz bytes that have run out give it.
type Source interface {
	// Upto returns a number from 0 to most, both included.
	Upto(most uint64) uint64
	// Repeat calls step as often as the engine likes: about usual times,
	// at least once, and at most four times usual.
	Repeat(usual int, step func())
}

// A Rand draws one case.
type Rand struct {
	Source
	reached []string
}

// New returns a Rand that draws from the source.
func New(source Source) *Rand { return &Rand{Source: source, reached: make([]string, 0, 8)} }

// Index returns a number from 0 to n−1.
func (r *Rand) Index(n int) int { return int(r.Upto(uint64(n - 1))) }

// Between returns a number from least to most, both included, or least if there is none.
func (r *Rand) Between(least, most int64) int64 {
	if most <= least {
		return least
	}
	return least + int64(r.Upto(uint64(most-least)))
}

// OneIn is true once in n times.
func (r *Rand) OneIn(n int) bool { return r.Index(n) == min(1, n-1) }

// Weighted returns an index with the given odds. A weight may be zero, but not all.
func (r *Rand) Weighted(weights ...int) int {
	total := 0
	for _, weight := range weights {
		total += weight
	}
	at := r.Index(total)
	for i, weight := range weights {
		at -= weight
		if at < 0 {
			return i
		}
	}
	panic("unreachable")
}

// Pick returns one of the choices, of which the first should be the simplest.
func Pick[T any](r *Rand, choices ...T) T { return choices[r.Index(len(choices))] }

// Reach notes that the case reaches one of its world's situations.
func (r *Rand) Reach(situation string) {
	if !slices.Contains(r.reached, situation) {
		r.reached = append(r.reached, situation)
	}
}

// Reached lists what Reach was told, each once.
func (r *Rand) Reached() []string { return r.reached }
