package xmlconf

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/snag/snag/props/scenario"
)

// A value is the text of a setting. The nil value is a setting left out.
type value struct {
	place
	text string
	// untrimmed is for the settings that Hadoop reads with the white space around them.
	untrimmed string
}

func newValue(at place, text string) *value { return &value{at, javaTrim(text), text} }

// javaTrim removes what Java's String.trim does, which leaves out no-break spaces.
func javaTrim(text string) string {
	return strings.TrimFunc(text, func(r rune) bool { return r <= ' ' })
}

const year = 365 * 24 * 60 * 60 * 1000 // the longest wait that a scenario holds, in ms

// refuse reports a value that Hadoop cannot read.
func (r *reader) refuse(v *value, expected string) {
	unset := variable.FindString(v.text)
	if unset != "" {
		r.fail(v.place, "%.100s has no value in these files or in the environment; expected %s", unset, expected)
		return
	}
	r.fail(v.place, "got %.60q; expected %s", v.untrimmed, expected)
}

var decimalNumber = regexp.MustCompile(`^([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)[fFdD]?$`)

// parseFloat reads what Java's parseFloat does, except for NaN, infinities and hexadecimal.
func parseFloat(text string) (x float64, ok bool) {
	match := decimalNumber.FindStringSubmatch(javaTrim(text))
	if match == nil {
		return 0, false
	}
	x, err := strconv.ParseFloat(match[1], 64)
	return x, err == nil
}

func (r *reader) float(v *value, fallback float64) float64 {
	if v == nil {
		return fallback
	}
	x, ok := parseFloat(v.text)
	if !ok {
		r.refuse(v, "a number such as 0.5 or 60, with no unit or percent sign")
		return fallback
	}
	return x
}

// floatUpTo is float for a setting that Hadoop takes at any size, and the model only from 0 to a bound.
func (r *reader) floatUpTo(v *value, most, fallback float64) float64 {
	x := r.float(v, fallback)
	bounded := min(max(x, 0), most)
	if v != nil && bounded != x {
		r.warn(v.place, "%s is outside the range from 0 to %s, and is read as %s", v.text, plain(most), plain(bounded))
	}
	return bounded
}

func plain(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }

// fraction reads a number from 0 to 1 as a percentage.
func (r *reader) fraction(v *value, fallback float64) scenario.Decimal {
	return decimal(100 * r.floatUpTo(v, 1, fallback))
}

func decimal(x float64) scenario.Decimal {
	return scenario.Decimal(math.Round(x * float64(scenario.One)))
}

// The widths of Java's whole numbers.
const (
	javaInt  = 32
	javaLong = 64
)

var hexadecimal = regexp.MustCompile(`^(-?)0[xX]([0-9a-fA-F]+)$`)

// integer reads a property's whole number, which may be hexadecimal.
func (r *reader) integer(v *value, bits int, fallback int64) int64 {
	if v == nil {
		return fallback
	}
	match := hexadecimal.FindStringSubmatch(v.text)
	if match != nil {
		if n, err := strconv.ParseInt(match[1]+match[2], 16, bits); err == nil {
			return n
		}
	}
	return r.decimalInteger(v, bits, fallback)
}

func (r *reader) decimalInteger(v *value, bits int, fallback int64) int64 {
	n, err := strconv.ParseInt(v.text, 10, bits)
	if err != nil {
		r.refuse(v, fmt.Sprintf("a whole number up to %d, with no unit", int64(math.MaxInt64)>>(javaLong-bits)))
		return fallback
	}
	return n
}

// milliseconds reads a wait. A negative one is over at once.
func (r *reader) milliseconds(v *value, bits int, fallback int64) int64 {
	return min(max(r.integer(v, bits, fallback), 0), year)
}

func (r *reader) boolean(v *value, fallback bool) bool {
	switch {
	case v == nil || v.text == "":
		return fallback
	case strings.EqualFold(v.text, "true"):
		return true
	case strings.EqualFold(v.text, "false"):
		return false
	}
	r.warn(v.place, "%.40q is neither true nor false, so Hadoop uses %t", v.text, fallback)
	return fallback
}

// mebibytesIn holds the units of Hadoop's resources. They are case-sensitive: m is a thousandth of a byte.
var mebibytesIn = map[string]float64{
	"": 1, "p": 1e-12 / (1 << 20), "n": 1e-9 / (1 << 20), "u": 1e-6 / (1 << 20), "m": 1e-3 / (1 << 20),
	"k": 1e3 / (1 << 20), "M": 1e6 / (1 << 20), "G": 1e9 / (1 << 20), "T": 1e12 / (1 << 20), "P": 1e15 / (1 << 20),
	"Ki": 1.0 / (1 << 10), "Mi": 1, "Gi": 1 << 10, "Ti": 1 << 20, "Pi": 1 << 30,
}
