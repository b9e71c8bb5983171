package quota

import (
	"testing"
	"time"
)

const capacity = 1_024_000

// fold lays a span that starts at an offset onto a period.
func fold(start, duration, period, memory int64) Reservation {
	r := Reservation{Period: period}
	end := start + duration
	if end <= period {
		r.Intervals = []Interval{{start, end, memory}}
		return r
	}
	r.Intervals = []Interval{{start, period, memory}}
	for range duration/period - 1 {
		r.Intervals = append(r.Intervals, Interval{0, period, memory})
	}
	if rest := end % period; rest > 0 {
		r.Intervals = append(r.Intervals, Interval{0, rest, memory})
	}
	return r
}

func TestQuota(t *testing.T) {
	for _, row := range []struct {
		name             string
		duration, period int64
		percent          int64
		want             string
	}{
		{"1h daily", Hour, Day, 25, "accepted"},
		{"1h every 2h", Hour, 2 * Hour, 25, "accepted"},
		{"12h daily", 12 * Hour, Day, 51, "rejected"},
		{"25h daily", 25 * Hour, Day, 25, "rejected"},
	} {
		t.Run(row.name, func(t *testing.T) {
			plan := Plan{Capacity: capacity, AveragePercent: 25}
			start := time.Now().UnixMilli() % row.period
			got := "accepted"
			if plan.Admit(fold(start, row.duration, row.period, capacity*row.percent/100)) != nil {
				got = "rejected"
			}
			if got != row.want {
				t.Errorf("%s at %d%% against an average of 25%%: want %s, got %s", row.name, row.percent, row.want, got)
			}
		})
	}
}

func TestSecondSubmission(t *testing.T) {
	plan := Plan{Capacity: capacity, AveragePercent: 25}
	start := time.Now().UnixMilli() % (2 * Hour)
	for submission := 1; submission <= 2; submission++ {
		if err := plan.Admit(fold(start, Minute, 2*Hour, capacity/4)); err != nil {
			t.Fatalf("submission %d of a minute every 2h: %v", submission, err)
		}
	}
}
