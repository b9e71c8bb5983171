package timeline

import "github.com/snag/snag/core/resource"

// Both searches here halve a range of time until an upper bound clears it or
// it has no change point left. The bound is the sum of each layer's own peak,
// so a request with room to spare is cleared at once, and every further round
// uses up a change point. Where the one-offs stay constant for longer than the
// periodic layers take to repeat, one cycle gives the answer for all.

// Excess is a range of time in which a load and a request together pass a limit.
type Excess struct {
	From     int64 // may be negative
	Duration int64 // From + Duration may be beyond int64
	Area     Area  // of load and request over the range
}

// Exceeds returns the first stretch of time, from 0 on, in which request holds
// something and the load plus request does not fit limit, which is not negative.
func (l *Load) Exceeds(request Timeline, limit resource.Vector) (Excess, bool) {
	s := instantSearch{load: l, request: request.layer(), limit: widen(limit)}
	if s.request.empty() || l.ceiling(s.request).fits(s.limit) {
		return Excess{}, false
	}
	from, n := s.request.whole.first, distance(s.request.whole.first, s.request.root.last())
	if s.request.period > 0 {
		// One cycle holds every phase, and one-offs only add to it.
		from, n = 0, min(l.cycleWith(s.request.period), forever/2)
		if !l.once.empty() {
			n = max(n, uint64(l.once.root.last()))
		}
	}
	found := s.search(from, n)
	return s.excess, found
}

// FirstAbove returns the first instant in [from, to) at which the load does not fit limit.
func (l *Load) FirstAbove(limit resource.Vector, from, to int64) (int64, bool) {
	// The search looks where a request holds something, so ask for one more of a limit one higher.
	one := resource.Vector{Memory: 1}
	if from >= to {
		return 0, false
	}
	s := instantSearch{load: l, request: oneOff(appendInterval(nil, from, to, one)).layer(), limit: widen(limit).add(one)}
	found := s.search(from, distance(from, to))
	return s.excess.From, found
}

type instantSearch struct {
	load    *Load
	request *layer
	limit   level
	excess  Excess
	// A whole cycle has been cleared on top of this much one-off load.
	cleared    level
	hasCleared bool
}

// search looks at the n instants from t, in order.
func (s *instantSearch) search(t int64, n uint64) bool {
	for n > 0 && !s.clear(t, n) {
		run, found := s.firstStretch(t, n)
		if found {
			return true
		}
		t, n = t+int64(run), n-run
		half := n / 2
		if s.search(t, half) {
			return true
		}
		t, n = t+int64(half), n-half
	}
	return false
}

// clear reports whether a bound shows that the range holds no excess.
func (s *instantSearch) clear(t int64, n uint64) bool {
	wanted := s.request.peak(t, n)
	if wanted.IsZero() {
		return true
	}
	once := widen(s.load.once.peak(t, n))
	bound := once.add(wanted)
	if s.request.period == 0 {
		once = bound
	}
	if s.hasCleared && once.fits(s.cleared) {
		return true
	}
	for _, p := range s.load.periodic {
		bound = bound.add(p.peak(t, n))
	}
	return bound.fits(s.limit)
}

// firstStretch judges the start of the range exactly, and returns how much it judged.
func (s *instantSearch) firstStretch(t int64, n uint64) (uint64, bool) {
	wanted, run := s.request.stretch(t)
	held, steady := s.load.once.stretch(t)
	once, total := widen(held), widen(held).add(wanted)
	if s.request.period == 0 {
		if wanted.IsZero() {
			return min(run, n), false
		}
		once, steady = total, min(steady, run)
	}
	run = min(run, steady)
	for _, p := range s.load.periodic {
		more, lasts := p.stretch(t)
		total, run = total.add(more), min(run, lasts)
	}
	if !wanted.IsZero() && !total.fits(s.limit) {
		run = min(run, forever/2-uint64(t))
		s.excess = Excess{t, int64(run), total.times(run)}
		return run, true
	}
	steady = min(steady, n)
	if run < steady {
		cycle := s.load.cycleWith(s.request.period)
		if cycle < steady {
			if s.search(t, cycle) {
				return 0, true
			}
			s.cleared = level{max(s.cleared.memory, once.memory), max(s.cleared.vcores, once.vcores)}
			s.hasCleared = true
			return steady, false
		}
	}
	return min(run, n), false
}

// ExceedsAverage returns a window of the given positive length that overlaps
// an instant at which request holds something, and over which the area of the
// load plus request is above limit. Windows start at any whole millisecond,
// below zero too.
func (l *Load) ExceedsAverage(request Timeline, window int64, limit Area) (Excess, bool) {
	s := windowSearch{load: l, request: request.layer(), window: uint64(window), limit: limit}
	if s.request.empty() || l.ceiling(s.request).times(s.window).fits(limit) {
		return Excess{}, false
	}
	from, n := s.request.whole.first, distance(s.request.whole.first, s.request.root.last())
	early := s.window - 1 // how many windows start before from
	if s.request.period > 0 {
		from, n = 0, min(l.cycleWith(s.request.period), forever/2)
		if l.once.empty() {
			early = 0
		} else {
			n = max(n, uint64(l.once.root.last()))
		}
	}
	start := from - int64(early)
	// The early windows come last, since one that starts with the request is easier to read.
	found := !s.clear(start, early+n) && (s.search(from, n) || s.search(start, early))
	return s.excess, found
}

type windowSearch struct {
	load    *Load
	request *layer
	window  uint64
	limit   Area
	excess  Excess
}

// search looks at the windows that start in the n instants from t.
func (s *windowSearch) search(t int64, n uint64) bool {
	for n > 0 && !s.clear(t, n) {
		run, found := s.firstSlope(t, n)
		if found {
			return true
		}
		t, n = t+int64(run), n-run
		half := n / 2
		if s.search(t, half) {
			return true
		}
		t, n = t+int64(half), n-half
	}
	return false
}

func (s *windowSearch) clear(t int64, n uint64) bool {
	bound := s.request.windowBound(t, n, s.window)
	if bound == (Area{}) {
		return true
	}
	bound = bound.addBound(s.load.once.windowBound(t, n, s.window))
	for _, p := range s.load.periodic {
		bound = bound.addBound(p.windowBound(t, n, s.window))
	}
	return bound.fits(s.limit)
}

// slope describes a window as it slides: its area changes by entering − leaving
// each millisecond, for run milliseconds.
type slope struct {
	area              Area
	entering, leaving level
	run               uint64
	steady            uint64 // as run, but counting one-off layers only
}

func (s *slope) include(l *layer, t int64, window uint64) {
	s.area = s.area.add(l.area(t, window))
	if l.period > 0 && window%uint64(l.period) == 0 {
		return // whole laps have the same area wherever they start
	}
	leaving, tail := l.stretch(t)
	entering, head := l.stretch(l.after(t, window))
	s.entering, s.leaving, s.run = s.entering.add(entering), s.leaving.add(leaving), min(s.run, head, tail)
	if l.period == 0 {
		s.steady = min(s.steady, head, tail)
	}
}

// firstSlope judges the start of the range exactly, and returns how much it judged.
func (s *windowSearch) firstSlope(t int64, n uint64) (uint64, bool) {
	line := slope{run: n, steady: n}
	line.include(s.request, t, s.window)
	var first uint64 // the first window that overlaps the request
	if line.area == (Area{}) {
		if line.entering == (level{}) {
			return line.run, false
		}
		first = 1
	}
	line.include(&s.load.once, t, s.window)
	for _, p := range s.load.periodic {
		line.include(p, t, s.window)
	}
	// A straight line is highest at one of its ends.
	for _, k := range [...]uint64{first, line.run - 1} {
		area := line.area.add(line.entering.times(k)).sub(line.leaving.times(k))
		if first < line.run && !area.fits(s.limit) {
			s.excess = Excess{t + int64(k), int64(s.window), area}
			return 0, true
		}
	}
	if line.run < line.steady {
		// From cycle to cycle the area moves by a constant, so the same goes
		// for the first and last cycles. One more covers an untouched start.
		cycle := saturatingAdd(s.load.cycleWith(s.request.period), 1)
		if cycle < line.steady/2 {
			return line.steady, s.search(t, cycle) || s.search(t+int64(line.steady-cycle), cycle)
		}
	}
	return line.run, false
}
