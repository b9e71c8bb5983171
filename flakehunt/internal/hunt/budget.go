package hunt

import (
	"sync/atomic"
	"time"
)

// budget shares the time of -budget among the packages' runs.
type budget struct {
	total time.Duration // 0 is no limit
	// began is when the present round of runs did, and end when the whole budget is used.
	began, end time.Time
	atOnce     int // packages under way

	waiting        atomic.Int64 // packages that have not started
	needsDiagnosis atomic.Bool
}

// endOfRuns leaves a third for diagnosis once something has failed. Until then, a late first failure still needs a little time.
func (b *budget) endOfRuns() time.Time {
	if b.needsDiagnosis.Load() {
		return b.end.Add(-b.end.Sub(b.began) / 3)
	}
	return b.end.Add(-b.total / 10)
}

// restart begins another round of runs after a diagnosis, if enough time is left for one.
func (b *budget) restart() bool {
	b.began = time.Now()
	b.needsDiagnosis.Store(false)
	return b.total > 0 && b.end.Sub(b.began) > b.total/7
}

// startPart returns a check on whether a package that starts now has used its part.
// The part grows as other packages finish early.
func (b *budget) startPart() (spent func() bool) {
	began := time.Now()
	b.waiting.Add(-1)
	return func() bool {
		return b.total > 0 && time.Since(began) > partOf(b.endOfRuns().Sub(began), int(b.waiting.Load()), b.atOnce)
	}
}

// partLeft is the time that a package which is under way can count on.
func (b *budget) partLeft() time.Duration {
	return partOf(time.Until(b.endOfRuns()), int(b.waiting.Load()), b.atOnce)
}

// partOf leaves an equal time for each turn that the waiting packages need.
func partOf(left time.Duration, waiting, atOnce int) time.Duration {
	return left / time.Duration(1+(waiting+atOnce-1)/atOnce)
}

// FirstHangLimit is how long a test may be silent before its first hang is believed.
// It is less than usual under a short budget, which must still have the time to establish one.
func FirstHangLimit(budget, usual time.Duration) time.Duration {
	if budget == 0 {
		return usual
	}
	return min(max(2*time.Second, budget/5), usual)
}
