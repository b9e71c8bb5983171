package vary

import (
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"
)

// Plan gives every run of one package its conditions. They depend only on the
// run's index and these fields, so shards of one hunt never overlap.
type Plan struct {
	Seed    string
	Package string
	Vary    Sources
	Date    time.Time     // the day near which clock instants lie
	Delay   time.Duration // the most that Schedule adds to one test; 0 is DefaultDelay
	Memory  Size
	Zones   []string // every IANA zone; the awkward ones come first regardless
	// Rapid and Ginkgo say that the tests use the framework and the user gave it no seed.
	Rapid, Ginkgo bool
	// RealTime and Leaks are for the runs that Interleave sets.
	RealTime bool
	Leaks    Leaks
	// NoSteps says that the runner can set the clock at the start of a run only.
	NoSteps bool
	Seen    Seen
	// First are tried right after run 0, ahead of the rotation.
	First []Conditions
}

// Of every ten runs, two are plain and one has the race detector.
const (
	cycle    = 10
	raceSlot = 7
	aloneRun = 9 // the one run that gives tests processes of their own
)

// mixAt is the entry of mixes for each slot of a cycle; -1 marks the other slots.
var mixAt = [cycle]int{0, -1, 3, 1, 2, 5, -1, -1, 4, 6}

// Run returns the conditions of run i. Run 0 has only seeds: it shows what the
// package does before anything is changed.
func (p Plan) Run(i int) Conditions {
	switch {
	case i == 0:
		return p.Seeds(0)
	case i <= len(p.First):
		return p.First[i-1].Only(p.Vary...)
	case p.IsSearched(i):
		return p.Searched("runs", i)
	}
	lap, slot := i/cycle, i%cycle
	switch {
	case slot == raceSlot && p.Vary.Has(Race):
		return p.mix(Conditions{}, raceMixes[lap%len(raceMixes)], func(*Source) int { return lap })
	case slot == raceSlot:
		return p.withFurtherClocks(p.Seeds(i), i)
	case mixAt[slot] < 0:
		return Conditions{}
	case i == aloneRun && p.Vary.Has(Order):
		// With nothing else in the process, a second run shows only what a test does to itself.
		c := p.mix(p.Seeds(i), Sources{Repeat, Interleave}, func(*Source) int { return 0 })
		c.Alone = true
		return c
	}
	return p.withFurtherClocks(p.mixedRun(i), i)
}

func (p Plan) mixedRun(i int) Conditions {
	return p.mix(p.Seeds(i), p.mixFor(i%cycle), func(source *Source) int { return p.earlierTurns(i, source) })
}

// Reaching returns a plan whose first count runs set each of the wanted sources, as far as there are runs for that.
// The rotation needs a whole cycle to reach them all.
func (p Plan) Reaching(wanted Sources, count int) Plan {
	missed := wanted.Where(p.Vary.Has)
	for i := range min(count, cycle) {
		missed = missed.Without(p.Run(i).Sources()...)
	}
	if len(missed) == 0 || count >= cycle {
		return p
	}
	// The new runs take the place of others, so they set every wanted source. The race detector needs a build of its own.
	wanted, firstTurn := wanted.Where(p.Vary.Has).Unseeded(), func(*Source) int { return 0 }
	p.First = slices.Clone(p.First)
	if len(wanted.Without(Race)) > 0 {
		p.First = append(p.First, p.mix(p.Seeds(1), wanted.Without(Race), firstTurn))
	}
	if wanted.Has(Race) {
		p.First = append(p.First, p.mix(Conditions{}, Sources{Race}, firstTurn))
	}
	return p
}

// mixFor is a slot's sources. With few to vary, each of them goes into every mix.
func (p Plan) mixFor(slot int) Sources {
	mixable := p.Vary.Unseeded().Without(Race)
	if len(mixable) <= 2 {
		return mixable
	}
	return mixes[mixAt[slot]]
}

// earlierTurns counts the runs before run i that varied the source, so that its values come in rotation.
func (p Plan) earlierTurns(i int, source *Source) int {
	turns := 0
	for slot, mix := range mixAt {
		if mix < 0 || !p.mixFor(slot).Has(source) {
			continue
		}
		turns += i / cycle
		if slot < i%cycle {
			turns++
		}
		if slot == 0 || slot == aloneRun && i > aloneRun && p.Vary.Has(Order) {
			turns-- // run 0 and aloneRun do not use their slot's mix
		}
	}
	return turns
}

func (p Plan) mix(c Conditions, sources Sources, turnOf func(*Source) int) Conditions {
	// Backward, because Clock looks for the midnight of the Zone that is set.
	for _, source := range slices.Backward(All()) {
		if sources.Has(source) && p.Vary.Has(source) {
			c = p.Turn(c, source, turnOf(source))
		}
	}
	for _, source := range p.Vary {
		if source.adapt != nil {
			source.adapt(&c, p, turnOf)
		}
	}
	return c
}

// Seeds returns the i-th set of seeds.
func (p Plan) Seeds(i int) Conditions {
	var c Conditions
	for _, source := range p.Vary.Seeded() {
		c = p.Turn(c, source, i)
	}
	if p.Ginkgo && p.Vary.Has(Order) {
		c.GinkgoSeed = drawSeed(p.random("ginkgo", i))
	}
	return c
}

// Turn returns c with the source set to the n-th value of its rotation.
func (p Plan) Turn(c Conditions, source *Source, n int) Conditions {
	source.rotate(&c, p, n, p.random(source.Name, n))
	return c
}

// random is a generator for one purpose. A seed's runs depend on the purposes' spelling.
func (p Plan) random(purpose string, n int) *rand.Rand {
	return rand.New(rand.NewChaCha8(sha256.Sum256(fmt.Appendf(nil, "%s\x00%s\x00%s\x00%d", p.Seed, p.Package, purpose, n))))
}
