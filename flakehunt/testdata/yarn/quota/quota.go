// Package quota admits a user's periodic reservations against a daily average.
// It has the flaw of YARN-7548.
package quota

import (
	"fmt"
	"math"
	"sort"
)

// Times are in milliseconds.
const (
	Minute int64 = 60_000
	Hour         = 60 * Minute
	Day          = 24 * Hour
)

// Interval holds memory from From until To, as offsets into a period.
type Interval struct{ From, To, Memory int64 }

// Reservation repeats its intervals every Period.
type Reservation struct {
	Period    int64
	Intervals []Interval
}

// Plan lets its user average AveragePercent of Capacity over a day.
type Plan struct {
	Capacity, AveragePercent int64
	admitted                 []Reservation
}

// change is a step in a load.
type change struct{ at, by int64 }

// Admit adds the reservation, or says why not.
func (p *Plan) Admit(r Reservation) error {
	var end int64
	for _, interval := range r.Intervals {
		end = max(end, interval.To)
	}
	if err := checkWindows(p.load(end + Day)); err != nil {
		return err
	}
	var area int64
	for _, each := range append([]Reservation{r}, p.admitted...) {
		for _, interval := range each.Intervals {
			area += (interval.To - interval.From) * interval.Memory * (Day / each.Period)
		}
	}
	if area*100 > Day*p.Capacity*p.AveragePercent {
		return fmt.Errorf("average %.1f%% > %d%%", float64(area*100)/float64(Day*p.Capacity), p.AveragePercent)
	}
	p.admitted = append(p.admitted, r)
	return nil
}

// load lists the changes in the admitted load that begin by horizon.
func (p *Plan) load(horizon int64) []change {
	var changes []change
	for _, r := range p.admitted {
		for lap := int64(0); lap <= horizon; lap += r.Period {
			for _, interval := range r.Intervals {
				from, to := lap+interval.From, lap+interval.To
				if from > horizon {
					continue
				}
				if to > horizon {
					to = math.MaxInt64 // unknown from here on
				}
				changes = append(changes, change{from, interval.Memory}, change{to, -interval.Memory})
			}
		}
	}
	return changes
}

// checkWindows merges the load with itself a day later, as the sliding window does.
func checkWindows(load []change) error {
	var delayed []change
	for _, c := range load {
		delayed = append(delayed, change{c.at + Day, c.by})
	}
	sort.SliceStable(delayed, func(i, j int) bool { return delayed[i].at < delayed[j].at })
	var level int64
	for _, c := range delayed {
		if level += c.by; level < 0 {
			return fmt.Errorf("merge failed: the load would be %d MB at %d", level, c.at)
		}
	}
	return nil
}
