package vary

import (
	"hash/crc32"
	"math/rand/v2"
	"slices"
	"time"
)

// sweptPasses says, for each lap of the sweep, which pass through a site is delayed; 0 is none.
// Goroutine starts and timers get further laps, as one run can be spoiled by chance or by a crash.
var sweptPasses = []func(Visit) int{
	func(Visit) int { return 1 },
	func(v Visit) int { return onlyIf(v.Hits > 1, v.Hits) },
	func(v Visit) int { return onlyIf(v.Kind == Go || v.Kind == Timer, 1) },
	func(v Visit) int { return onlyIf(v.Hits > 2, 2) },
	func(v Visit) int { return onlyIf(v.Kind == Go || v.Kind == Timer, (v.Hits+1)/2) },
}

func onlyIf(wanted bool, pass int) int {
	if wanted {
		return pass
	}
	return 0
}

// sweep is one test's delays on its n-th turn: single passes first, then goroutines together, and from then on mixes.
func sweep(visits []Visit, n int, seed uint64, budget time.Duration) []Delay {
	if visits[0].oneGoroutine && n >= len(visits) {
		return nil
	}
	later := n
	for _, pass := range sweptPasses {
		for _, visit := range visits {
			if pass(visit) == 0 {
				continue
			}
			if later == 0 {
				return []Delay{visit.delay(pass(visit), budget)}
			}
			later--
		}
	}
	together := delayGroups(visits, budget)
	if later < len(together) {
		return together[later]
	}
	// Each test draws for itself: parallel tests that were always late together would never overtake each other.
	random := rand.New(rand.NewPCG(seed+uint64(n), uint64(crc32.ChecksumIEEE([]byte(visits[0].Test)))))
	// Once the mixes have outnumbered a small test's passes, most runs leave it at full speed.
	passes := 0
	for _, visit := range visits {
		passes += visit.Hits
	}
	if later-len(together) >= 2*passes && random.IntN(4) != 0 {
		return nil
	}
	return mixOf(visits, random, budget)
}

// delayGroups lists the ways to start a few goroutines late together: all of the test's, and all of
// one go statement's. A test that waits for any one of its workers survives each single delay.
func delayGroups(visits []Visit, budget time.Duration) (all [][]Delay) {
	const most = 5 // more would each get too small a share
	starts := slices.DeleteFunc(slices.Clone(visits), func(v Visit) bool { return v.Kind != Go })
	groups := slices.Collect(slices.Chunk(starts, 1))
	if len(starts) > 1 {
		groups = append(groups, starts)
	}
	for _, group := range groups {
		size := 0
		for _, visit := range group {
			size += visit.Hits
		}
		if size < 2 || size > most {
			continue
		}
		var delays []Delay
		for _, visit := range group {
			for hit := range visit.Hits {
				delays = append(delays, visit.delay(hit+1, (budget/time.Duration(size)).Truncate(time.Microsecond)))
			}
		}
		all = append(all, delays)
	}
	return all
}

// mixOf delays up to three passes at random.
func mixOf(visits []Visit, random *rand.Rand, budget time.Duration) (delays []Delay) {
	count := min(1+random.IntN(3), len(visits))
	for i, pick := range random.Perm(len(visits))[:count] {
		// Unequal shares also put the delayed events in a definite order.
		share := budget * time.Duration(i+1) / time.Duration(count*(count+1)/2)
		delays = append(delays, visits[pick].delay(1+random.IntN(visits[pick].Hits), share.Truncate(time.Microsecond)))
	}
	return delays
}
