package vary

// Searched returns the n-th conditions of a search over seeds. One seed decides the interleaving and
// all draws, and nothing else varies, so that one process can go through many of them.
func (p Plan) Searched(search string, n int) Conditions {
	seed := 1 + (drawSeed(p.random(search, 0))+uint64(n))%mostSeeds
	c := Conditions{Interleaving: p.interleaving(seed, n)}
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
