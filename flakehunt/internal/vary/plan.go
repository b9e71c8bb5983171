package vary

import (
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"time"
)

// Plan gives every run of one package its conditions. They depend only on the
// run's index and these fields, so shards of one hunt never overlap.
type Plan struct {
	Seed    string
	Package string
	Vary    Sources
	Date    time.Time // the day near which clock instants lie
	Memory  Size
	Zones   []string // every IANA zone; the awkward ones come first regardless
	// Rapid and Ginkgo say that the tests use the framework and the user gave it no seed.
	Rapid, Ginkgo bool
	// First are tried right after run 0, ahead of the rotation.
	First []Conditions
}

// mixes is the rotation of runs that are neither plain nor under the race detector.
// All of them also get fresh seeds, which cost nothing and make a failure replayable.
// Schedule is in most, because its sweep tries only one site of a test in a run.
var mixes = []Sources{
	{Clock, Schedule},
	{Order, Zone, Schedule},
	{Repeat, CPU, Clock},
	{Schedule, Zone, Clock},
	{Order, Schedule, Memory},
	{Schedule, Clock, Repeat},
	{CPU, Order, Zone},
}

var raceMixes = []Sources{{Race}, {Race, Order}, {Race, CPU}}

// Of every ten runs, two are plain and one has the race detector.
const (
	cycle    = 10
	raceSlot = 7
	aloneRun = 9 // the one run that gives tests processes of their own
)

// mixAt is the rotation's entry for each slot of a cycle; -1 marks the other slots.
var mixAt = [cycle]int{0, -1, 3, 1, 2, 5, -1, -1, 4, 6}

// Run returns the conditions of run i. Run 0 has only seeds: it shows what the
// package does before anything is disturbed.
func (p Plan) Run(i int) Conditions {
	switch {
	case i == 0:
		return p.Seeds(0)
	case i <= len(p.First):
		return p.only(p.First[i-1])
	}
	lap, slot := i/cycle, i%cycle
	if slot == raceSlot && p.Vary.Has(Race) {
		return p.mix(Conditions{}, raceMixes[lap%len(raceMixes)], func(Source) int { return lap })
	}
	if slot == raceSlot {
		return p.Seeds(i)
	}
	if mixAt[slot] < 0 {
		return Conditions{}
	}
	c := p.mix(p.Seeds(i), p.mixFor(slot), func(source Source) int { return p.turn(i, source) })
	if i == aloneRun && p.Vary.Has(Order) {
		// With nothing else in the process, a second run shows only what a test does to itself.
		c = p.mix(p.Seeds(i), Sources{Repeat}, func(Source) int { return 0 })
		c.Alone = true
	}
	return c
}

// mixFor is a slot's sources. With few to vary, each of them goes into every mix.
func (p Plan) mixFor(slot int) Sources {
	if disturbing := p.Vary.Without(Rand, Map, Select, Race); len(disturbing) <= 2 {
		return disturbing
	}
	return mixes[mixAt[slot]]
}

// turn counts the earlier runs that varied the source, so that its values come in rotation.
func (p Plan) turn(i int, source Source) int {
	turn := 0
	for slot, mix := range mixAt {
		if mix < 0 || !p.mixFor(slot).Has(source) {
			continue
		}
		turn += i / cycle
		if slot < i%cycle {
			turn++
		}
		if slot == 0 || slot == aloneRun && i > aloneRun && p.Vary.Has(Order) {
			turn-- // that run was special
		}
	}
	return turn
}

func (p Plan) only(c Conditions) Conditions { return c.Without(All().Without(p.Vary...)...) }

func (p Plan) mix(c Conditions, sources Sources, turn func(Source) int) Conditions {
	// Zone goes before Clock, which looks for that zone's midnight.
	for _, source := range (Sources{Zone, Clock, Order, Repeat, Schedule, Race, CPU, Memory}) {
		if sources.Has(source) && p.Vary.Has(source) {
			c = p.Turn(c, source, turn(source))
		}
	}
	// The clock's own rotation seldom meets a zone that changes its offset.
	if c.Zone != "" && c.Clock.IsZero() && p.Vary.Has(Clock) {
		c.Clock = nearShift(p.Date, c.Zone, turn(Zone), p.random("shift", turn(Zone)))
	}
	c.Step.Each = c.Step.Read != 0
	return c
}

// Seeds returns the i-th set of seeds.
func (p Plan) Seeds(i int) Conditions {
	var c Conditions
	for _, source := range (Sources{Rand, Map, Select}) {
		if p.Vary.Has(source) {
			c = p.Turn(c, source, i)
		}
	}
	if p.Ginkgo {
		c.GinkgoSeed = drawSeed(p.random("ginkgo", i))
	}
	return p.only(c)
}

var cpuCounts = []int{1, 4, 1, 3, 16, 2, 1, 8, 7, 64}

// Turn returns c with the source set to the n-th value of its rotation.
func (p Plan) Turn(c Conditions, source Source, n int) Conditions {
	random := p.random(string(source), n)
	switch source {
	case Rand:
		c.Rand = drawSeed(random)
		if p.Rapid {
			c.RapidSeed = drawSeed(random)
		}
	case Map:
		c.Map = drawSeed(random)
	case Select:
		c.Select = drawSeed(random)
	case Clock:
		c.Clock, c.Step = clockTurn(p.Date, c.Zone, n, random)
	case Zone:
		c.Zone = zoneTurn(p.Zones, n, random)
	case Order:
		c.Shuffle, c.Sequence, c.Alone = int64(drawSeed(random)), nil, false
		if p.Ginkgo {
			c.GinkgoSeed = drawSeed(random)
		}
	case Repeat:
		c.Repeat = 2
	case Schedule:
		c.Round, c.Delays = n+1, nil
	case Race:
		c.Race = true
	case CPU:
		c.CPU = cpuCounts[n%len(cpuCounts)]
	case Memory:
		c.Memory = p.Memory
	}
	return c
}

func (p Plan) random(purpose string, n int) *rand.Rand {
	return rand.New(rand.NewChaCha8(sha256.Sum256(fmt.Appendf(nil, "%s\x00%s\x00%s\x00%d", p.Seed, p.Package, purpose, n))))
}

// drawSeed is short enough to type, and far enough below today's Unix time
// that the hooks never take it for a reading of the clock.
func drawSeed(random *rand.Rand) uint64 { return 1 + random.Uint64N(999_999_999) }
