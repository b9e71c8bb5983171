package schema

import (
	"fmt"
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"time"
)

var (
	// A term is a number and its suffix; a duration may have several, as in 1h30m.
	term        = regexp.MustCompile(`^\s*((?:\d+(?:_\d+)*(?:\.\d+)?|\.\d+)(?:e[+-]?\d{1,3})?)\s*([a-z%]*)`)
	leadingZero = regexp.MustCompile(`^0[\d_]`)
	thousands   = regexp.MustCompile(`^[1-9]\d{0,2}\.000$`)
	date        = regexp.MustCompile(`^\d{4}-\d\d-\d\d`)

	timeSuffixes = suffixes(map[string]int64{
		" ms msec millis millisecond milliseconds": 1,
		"s sec secs second seconds":                1_000,
		"m min mins minute minutes":                60_000,
		"h hr hrs hour hours":                      3_600_000,
		"d day days":                               86_400_000,
	})
	suffixesOf = map[Unit]map[string]int64{
		Count:    {"": 1},
		ID:       {"": 1},
		Instant:  timeSuffixes,
		Duration: timeSuffixes,
		Memory:   suffixes(map[string]int64{" m mb mi mib": 1, "g gb gi gib": 1 << 10, "t tb ti tib": 1 << 20}),
		Vcores:   suffixes(map[string]int64{" vcore vcores": 1}),
		Decimal:  {"": DecimalOne},
		Percent:  {"": DecimalOne, "%": DecimalOne},
	}
	expected = map[Unit]string{
		Count:    "a whole number",
		ID:       "a whole number",
		Instant:  "whole milliseconds, a span such as 25h, or an instant such as 2026-03-01T09:00:00Z",
		Duration: "whole milliseconds, or a span such as 90s or 25h",
		Memory:   "whole MB, or a size such as 4GB",
		Vcores:   "a whole number of vcores",
		Decimal:  "a number with at most four decimals",
		Percent:  "a percentage from 0 to 100 with at most four decimals",
	}
)

// longestNumber keeps absurd text away from big arithmetic.
const longestNumber = 100

// suffixes spreads space-separated spellings out; a leading space admits a bare number.
func suffixes(spellings map[string]int64) map[string]int64 {
	factors := map[string]int64{}
	for words, factor := range spellings {
		for word := range strings.SplitSeq(words, " ") {
			factors[word] = factor
		}
	}
	return factors
}

// ParseNumber reads a number as people write it, such as "25h" or "4 gb". It never rounds.
func ParseNumber(text string, unit Unit) (int64, error) {
	text = strings.TrimSpace(text)
	if n, err := strconv.ParseInt(text, 10, 64); err == nil && suffixesOf[unit][""] == 1 && strconv.FormatInt(n, 10) == text {
		return n, nil
	}
	if unit == Instant && date.MatchString(text) {
		return parseInstant(text)
	}
	digits, negative := strings.CutPrefix(strings.ToLower(text), "-")
	if !negative {
		digits = strings.TrimPrefix(digits, "+")
	}
	switch {
	case leadingZero.MatchString(digits):
		return 0, fmt.Errorf("%s has a leading zero, which some read as octal; expected %s, without it", quote(text), expected[unit])
	case thousands.MatchString(digits) && suffixesOf[unit][""] == 1:
		return 0, fmt.Errorf("the dot in %s could mark decimals or thousands; expected %s, without it", quote(text), expected[unit])
	}
	sum := sumTerms(digits, unit)
	if sum == nil || !sum.IsInt() {
		return 0, fmt.Errorf("got %s; expected %s", quote(text), expected[unit])
	}
	if negative {
		sum.Neg(sum)
	}
	if !sum.Num().IsInt64() {
		return 0, fmt.Errorf("%s is out of range; expected %s, no further from zero than %s", quote(text), expected[unit], FormatNumber(math.MaxInt64, unit))
	}
	return sum.Num().Int64(), nil
}

// sumTerms returns nil for text that is not a number in the unit.
func sumTerms(text string, unit Unit) *big.Rat {
	if len(text) > longestNumber {
		return nil
	}
	sum := new(big.Rat)
	for first := true; first || text != ""; first = false {
		match := term.FindStringSubmatch(text)
		if match == nil {
			return nil
		}
		text = text[len(match[0]):]
		factor, known := suffixesOf[unit][match[2]]
		value, valid := new(big.Rat).SetString(strings.ReplaceAll(match[1], "_", ""))
		alone := first && text == ""
		if !known || !valid || !alone && (match[2] == "" || unit != Instant && unit != Duration) {
			return nil
		}
		sum.Add(sum, value.Mul(value, big.NewRat(factor, 1)))
	}
	return sum
}

func parseInstant(text string) (int64, error) {
	instant, err := time.Parse(time.RFC3339Nano, strings.Replace(strings.ToUpper(text), " ", "T", 1))
	if err != nil {
		return 0, fmt.Errorf("got %s; expected an RFC 3339 instant with its time and zone, such as 2026-03-01T09:00:00Z", quote(text))
	}
	if instant.Nanosecond()%int(time.Millisecond) != 0 {
		return 0, fmt.Errorf("got %s; expected an instant in whole milliseconds", quote(text))
	}
	return instant.UnixMilli(), nil
}

// FormatNumber writes a number plainly, as JSON would.
func FormatNumber(n int64, unit Unit) string {
	if unit != Decimal && unit != Percent {
		return strconv.FormatInt(n, 10)
	}
	return strings.TrimSuffix(strings.TrimRight(big.NewRat(n, DecimalOne).FloatString(4), "0"), ".")
}
