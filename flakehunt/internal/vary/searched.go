package vary

// FirstEvenStartSeed is the lowest seed with which a goroutine that has started others goes on until it blocks.
// Each order of a loop's workers is then as likely. With lower seeds the first workers mostly finish first.
const FirstEvenStartSeed = mostSeeds + 1

// Searched returns the n-th conditions of a search over seeds. One seed decides the interleaving and
// all draws, and nothing else varies, so that one process can go through many of them.
func (p Plan) Searched(search string, n int) Conditions {
	seed := 1 + (drawSeed(p.random(search, 0))+uint64(n))%mostSeeds
	c := Conditions{Interleaving: p.interleaving(seed, n/2)}
	if n%2 == 1 {
		seed += FirstEvenStartSeed
		c.Interleaving.Seed, c.Interleaving.Late = seed, 0 // lateness, too, would favour some orders
	}
	if p.Vary.Has(Rand) {
		c.Rand, c.Crypto = seed, p.Seen.Crypto
	}
	if p.Vary.Has(Map) {
		c.Map, c.PointerKeys = seed, p.Seen.PointerKeys
	}
	if p.Vary.Has(Select) {
		c.Select = seed
	}
	return c
}

// IsSearched reports whether run i has conditions from Searched. Those after the
// first hundred do, if interleavings and seeds are all that the hunt varies.
func (p Plan) IsSearched(i int) bool {
	return i >= hundred && i > len(p.First) && p.Vary.Has(Interleave) && len(p.Vary.Unseeded()) == 1
}
