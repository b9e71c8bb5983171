package vary

import (
	"slices"
	"time"
)

// Seen is what the first run showed the tests to depend on. Some values are tried only where they can matter.
type Seen struct {
	// Clock and FileTimes say that the tests read those.
	Clock, FileTimes bool
	// Crypto says that they draw from crypto/rand, and PointerKeys that they iterate over a large map keyed by pointers.
	Crypto, PointerKeys bool
	// Zones are those that they load by name, and Variables the environment variables that they read.
	Zones, Variables []string
}

// resolutions are those of the clock on Windows and on macOS.
var resolutions = []time.Duration{500 * time.Microsecond, time.Microsecond, 500 * time.Microsecond}

// kernelTick is how far a file's time lags the clock on a Linux kernel with the usual 250 ticks a second.
const kernelTick = 4 * time.Millisecond

// unvisitedHours are those in which the clock's own rotation starts none of a hundred runs.
var unvisitedHours = []int{3, 6, 9, 10, 12, 13, 16, 17, 19, 20, 2, 5}

// withFurtherClocks adds to run i what the clock's own rotation lacks. It never replaces a value, so a seed keeps the runs that it had.
func (p Plan) withFurtherClocks(c Conditions, i int) Conditions {
	if !p.Seen.Clock || !p.Vary.Has(Clock) {
		return c
	}
	const resolutionSlot = 3
	lap, slot := i/cycle, i%cycle
	realTime := !c.Uses(Interleave) // virtual time has no resolution, and no relation to the times of files
	switch {
	case c.Clock.IsZero():
		c.Clock = p.furtherInstant(c.Zone, i).UTC()
	case p.Seen.FileTimes && realTime && c.Step.Read == 0 && slot != resolutionSlot:
		// Each test's first read is at the start of a second, and a file written then has a time in the second before.
		c.FileLag, c.Step = kernelTick, Step{Read: 1, By: time.Nanosecond, Each: true}
	}
	if realTime && slot == resolutionSlot {
		c.Resolution = resolutions[lap%len(resolutions)]
	}
	return c
}

// furtherInstant is for a run that has no clock. The first few go in turn to the zones that the tests load.
func (p Plan) furtherInstant(zone string, i int) time.Time {
	const changeTurns = 4
	random, turn := p.random("further clock", i), p.earlierRunsWithoutClock(i)
	changing := slices.DeleteFunc(slices.Clone(p.Seen.Zones), func(zone string) bool { return nearShift(p.Date, zone, 0, random).IsZero() })
	if len(changing) > 0 {
		if turn < changeTurns || turn >= changeTurns+len(unvisitedHours) {
			return newCalendar(p.Date, changing[(turn+i/hundred)%len(changing)], random).aroundChange(turn)
		}
		turn -= changeTurns
	}
	c := newCalendar(p.Date, zone, random)
	day := c.day
	if turn == 1 {
		day = c.day366()
	}
	return time.Date(day.Year(), day.Month(), day.Day(), unvisitedHours[turn%len(unvisitedHours)], random.IntN(59), 0, 0, day.Location())
}

const hundred = 100

// earlierRunsWithoutClock counts from the start of run i's hundred.
func (p Plan) earlierRunsWithoutClock(i int) (count int) {
	for earlier := max(1, i-i%hundred); earlier < i; earlier++ {
		switch slot := earlier % cycle; {
		case slot == raceSlot && !p.Vary.Has(Race):
			count++
		case mixAt[slot] >= 0 && earlier != aloneRun && !p.mixFor(slot).Has(Clock) && p.mixedRun(earlier).Clock.IsZero():
			count++
		}
	}
	return count
}
