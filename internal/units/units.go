// Package units writes amounts and times for people to read, without rounding.
package units

import (
	"fmt"
	"math/big"
	"strconv"
	"strings"
	"time"
)

// Count writes n with its thousands apart: "1,024,000".
func Count(n int64) string { return Group(strconv.FormatInt(n, 10)) }

// Group is [Count] for a number of any size, given as digits.
func Group(digits string) string {
	for i := len(digits) - 3; i > strings.LastIndex(digits, "-")+1; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

// Instants between these years are taken for dates.
var (
	firstDate = time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC).UnixMilli()
	lastDate  = time.Date(2200, 1, 1, 0, 0, 0, 0, time.UTC).UnixMilli()
)

// Span writes a half-open range of milliseconds as a scenario file would: as
// dates, in the largest unit that divides both ends, or as bare numbers. Its
// end may be beyond int64.
func Span(from, duration int64) string {
	to := from + duration
	switch {
	case to < from:
		return fmt.Sprintf("[%d, %v)", from, new(big.Int).Add(big.NewInt(from), big.NewInt(duration)))
	case firstDate <= from && to < lastDate:
		return fmt.Sprintf("[%s, %s)", date(from), date(to))
	}
	for _, unit := range []struct {
		name   string
		length int64
	}{{"h", 3_600_000}, {"m", 60_000}, {"s", 1000}} {
		if from%unit.length == 0 && to%unit.length == 0 {
			return fmt.Sprintf("[%d%s, %d%s)", from/unit.length, unit.name, to/unit.length, unit.name)
		}
	}
	return fmt.Sprintf("[%d, %d)", from, to)
}

func date(instant int64) string { return time.UnixMilli(instant).UTC().Format(time.RFC3339Nano) }
