package vary

import (
	"math/rand/v2"
	"time"
)

// calendar finds boundaries near one day, in one zone.
type calendar struct {
	day    time.Time // midnight
	random *rand.Rand
}

func newCalendar(date time.Time, zone string, random *rand.Rand) calendar {
	location, err := time.LoadLocation(zone) // "" is UTC
	if err != nil {
		location = time.UTC
	}
	return calendar{day: time.Date(date.Year(), date.Month(), date.Day(), 0, 0, 0, 0, location), random: random}
}

func (c calendar) midnight(days int) time.Time { return c.day.AddDate(0, 0, days) }

func (c calendar) month(months int) time.Time {
	return time.Date(c.day.Year(), c.day.Month()+time.Month(months), 1, 0, 0, 0, 0, c.day.Location())
}

func (c calendar) next(month time.Month) time.Time {
	return c.month((int(month-c.day.Month())+11)%12 + 1)
}

// endOfFebruary is the next one, or the one after if that has a leap day. Further ahead, fixtures rightly expire.
func (c calendar) endOfFebruary() time.Time {
	later := c.next(time.March).AddDate(1, 0, 0)
	if later.AddDate(0, 0, -1).Day() == 29 {
		return later
	}
	return c.next(time.March)
}

func (c calendar) within(span, unit time.Duration) time.Time {
	return c.day.Add(time.Duration(c.random.Int64N(int64(span/unit))) * unit)
}

// change is the zone's next change of offset or the one after, if that comes within about a year.
func (c calendar) change() (at time.Time, comes bool) {
	at = c.day
	for range 1 + c.random.IntN(2) {
		_, at = at.ZoneBounds()
		if at.IsZero() || at.After(c.month(13)) {
			return time.Time{}, false
		}
	}
	return at, true
}

// shift is a change of offset, or a midnight if the zone has none.
func (c calendar) shift() time.Time {
	if at, comes := c.change(); comes {
		return at
	}
	return c.midnight(1 + c.random.IntN(7))
}

// instant is the n-th of the times at which a test may start. The first few
// cover the most, since a short hunt gets no further.
func (c calendar) instant(n int) time.Time {
	seconds := time.Duration(5+c.random.IntN(40)) * time.Second
	hours := c.within(24*time.Hour, time.Second).Sub(c.day)
	instants := []time.Time{
		c.midnight(1).Add(-seconds),
		c.shift().Add(-30*time.Minute - hours/2),
		c.midnight(1).Add(time.Second / 2), // package initialisers ran the day before
		c.next(time.January).Add(-seconds),
		c.next(time.April).Add(-hours), // a 31st between shorter months
		c.within(24*time.Hour, time.Hour).Add(-seconds),
		c.next(time.January).Add(seconds),
		c.shift().Add(seconds),
		c.endOfFebruary().Add(-hours),
		c.month(1).Add(hours),
	}
	if n%2 == 0 {
		return instants[n/2%len(instants)]
	}
	// Every other instant walks through the week and the year, and through the day in uneven strides.
	const fourWeeksAndADay, weeksOfAYear = 29, 52 * 7
	n /= 2
	return c.midnight(n * fourWeeksAndADay % weeksOfAYear).Add(time.Duration(n*7%24)*time.Hour + hours/24).Truncate(time.Second)
}

// boundary is the n-th of the edges that a test may cross. A midnight is also
// the edge of an hour, a minute and a second, and a new year of all the rest.
func (c calendar) boundary(n int) time.Time {
	edges := []time.Time{
		c.next(time.January), c.midnight(1), c.next(time.January), c.within(24*time.Hour, time.Hour),
		c.month(1), c.shift(), c.midnight(1),
	}
	return edges[n%len(edges)]
}

// steppedReads favours a test's first reads, where most pairs lie.
var steppedReads = []int{2, 3, 2, 4, 5, 2, 6, 3, 7, 8, 2, 4, 9, 10, 3, 12, 16}

// clockTurn alternates between starting at an instant and stepping over a boundary.
func clockTurn(date time.Time, zone string, n int, random *rand.Rand) (time.Time, Step) {
	c := newCalendar(date, zone, random)
	// Three in five are instants: with four clock runs in a cycle, that pairs each with every mix.
	lap, slot := n/5, n%5
	if slot%2 == 0 {
		return c.instant(lap*3 + slot/2).UTC(), Step{}
	}
	n = n/5*2 + n%5/2
	step := Step{Read: steppedReads[n%len(steppedReads)], By: 20 * time.Millisecond}
	if n%4 == 3 {
		step.By = 400 * time.Millisecond // reaches reads that come long after the first
	}
	return c.boundary(n).Add(-step.By).UTC(), step
}

// nearShift is an instant on the day before or, for an even n, the day after a change of the zone's offset.
// It is zero if the zone has none.
func nearShift(date time.Time, zone string, n int, random *rand.Rand) time.Time {
	at, comes := newCalendar(date, zone, random).change()
	if !comes {
		return time.Time{}
	}
	away := time.Hour + time.Duration(random.IntN(21*60))*time.Minute
	if n%2 == 1 {
		away = -away
	}
	return at.Add(away).UTC()
}

// day366 is the last day of a leap year: the coming one if it is this year's, or else the last. Further ahead, fixtures rightly expire.
func (c calendar) day366() time.Time {
	day := c.next(time.January).AddDate(0, 0, -1)
	for day.YearDay() != 366 {
		day = day.AddDate(-1, 0, 0)
	}
	return day
}

// aroundChange is the n-th of the instants near a change of the zone's offset: less than a day before it, just after it, and later that day.
func (c calendar) aroundChange(n int) time.Time {
	away := []time.Duration{-12 * time.Hour, 10 * time.Hour, 10 * time.Minute, -30 * time.Minute}
	return c.shift().Add(away[n%len(away)])
}
