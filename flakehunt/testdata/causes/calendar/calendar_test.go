package calendar

import (
	"log"
	"runtime"
	"strings"
	"testing"
	"time"
)

func decoys() {
	_ = time.Now().Format(time.RFC3339)
	_ = runtime.GOMAXPROCS(0)
}

func TestAnHourLaterIsToday(t *testing.T) {
	decoys()
	now := time.Now().UTC() // blame TestAnHourLaterIsToday clock
	if later := now.Add(time.Hour); later.Day() != now.Day() {
		t.Errorf("%v is another day", later)
	}
}

func TestNextMonth(t *testing.T) {
	now := time.Now().UTC() // blame TestNextMonth clock
	decoys()
	if next := now.AddDate(0, 1, 0); next.Month() != now.Month()%12+1 {
		t.Errorf("a month after %v is %v", now, next)
	}
}

func TestOfficeIsOpen(t *testing.T) {
	if day := time.Now().UTC().Weekday(); day == time.Sunday { // blame TestOfficeIsOpen clock
		t.Errorf("closed on %v", day)
	}
}

func stamp() int64 { return time.Now().Unix() } // blame TestStampIsNow clock

func TestStampIsNow(t *testing.T) {
	want := time.Now().Unix() // blame TestStampIsNow clock
	if got := stamp(); got != want {
		t.Errorf("got %d, want %d", got, want)
	}
}

func TestEpochDate(t *testing.T) {
	decoys()
	date := time.Unix(3600, 0).Format(time.DateOnly) // blame TestEpochDate timezone
	if date != "1970-01-01" {
		t.Errorf("got %s", date)
	}
}

func TestAuthorsZone(t *testing.T) {
	if _, offset := time.Unix(0, 0).Zone(); offset != -8*3600 { // blame TestAuthorsZone timezone
		t.Errorf("offset %d", offset)
	}
}

func TestSplitsEvenly(t *testing.T) {
	decoys()
	workers := runtime.GOMAXPROCS(0) // blame TestSplitsEvenly cpu-count
	if done := 64 / workers * workers; done != 64 {
		t.Errorf("%d workers did %d of 64 jobs", workers, done)
	}
}

func TestElapsed(t *testing.T) {
	start := time.Now()
	if end := time.Now(); end.Before(start) || end.Unix() < start.Unix() {
		t.Error("time ran backwards")
	}
}

func TestTomorrow(t *testing.T) {
	now := time.Now() // blame TestTomorrow clock
	if day := now.AddDate(0, 0, 1).Sub(now); day != 24*time.Hour {
		t.Errorf("tomorrow is %v away", day)
	}
}

// The first read is the standard library's.
func TestLogLineHasTheTime(t *testing.T) {
	var line strings.Builder
	log.New(&line, "", log.Ltime).Print()
	now := time.Now().Format(time.TimeOnly) // blame TestLogLineHasTheTime clock
	if !strings.HasPrefix(line.String(), now) {
		t.Errorf("logged %q at %s", line.String(), now)
	}
}
