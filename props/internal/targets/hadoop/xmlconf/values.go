package xmlconf

import (
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/snag/snag/core/cluster"
	"github.com/snag/snag/props/scenario"
)

// A value is the text of a setting. The nil value is a setting left out.
type value struct {
	place
	text string
}

const year = 365 * 24 * 60 * 60 * 1000 // the longest wait that a scenario holds, in ms

var plainNumber = regexp.MustCompile(`^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$`)

// number reads what Java's parseFloat does, short of NaN and hexadecimal.
func (r *reader) number(v *value, least, most, fallback float64) float64 {
	if v == nil {
		return fallback
	}
	text := v.text
	if n := len(text); n > 1 && strings.ContainsAny(text[n-1:], "fFdD") {
		text = text[:n-1]
	}
	x, err := strconv.ParseFloat(text, 64)
	if err != nil || !plainNumber.MatchString(text) || x < least || x > most {
		r.fail(v.place, "got %.40q; expected a number from %s to %s", v.text, plain(least), plain(most))
		return fallback
	}
	return x
}

func plain(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }

// numberOrNone also takes −1, which lifts a limit.
func (r *reader) numberOrNone(v *value, most, fallback float64) float64 {
	x := r.number(v, -1, most, fallback)
	if x < 0 && x != -1 {
		r.fail(v.place, "got %.40q; expected -1, or a number from 0 to %s", v.text, plain(most))
	}
	return x
}

func (r *reader) integer(v *value, least, most, fallback int64) int64 {
	if v == nil {
		return fallback
	}
	n, err := strconv.ParseInt(v.text, 10, 64)
	if err != nil || n < least || n > most {
		r.fail(v.place, "got %.40q; expected a whole number from %d to %d, with no unit", v.text, least, most)
		return fallback
	}
	return n
}

func (r *reader) boolean(v *value, fallback bool) bool {
	switch {
	case v == nil:
		return fallback
	case strings.EqualFold(v.text, "true"):
		return true
	case !strings.EqualFold(v.text, "false"):
		r.fail(v.place, "got %.40q; expected true or false", v.text)
	}
	return false
}

// fraction reads a number from 0 to 1 as a percentage.
func (r *reader) fraction(v *value, fallback float64) scenario.Decimal {
	return decimal(100 * r.number(v, 0, 1, fallback))
}

func decimal(x float64) scenario.Decimal {
	return scenario.Decimal(math.Round(x * float64(scenario.One)))
}

// allocation reads the limits on a container's size.
func (r *reader) allocation(least int64) scenario.Allocation {
	var amounts [2]scenario.Resource
	for i, bound := range []string{"minimum", "maximum"} {
		amounts[i] = r.amount(bound, "yarn.scheduler."+bound+"-allocation", least, [2]scenario.Resource{{Memory: 1024, Vcores: 1}, {Memory: 8192, Vcores: 4}}[i])
	}
	if amounts[0].Memory > amounts[1].Memory || amounts[0].Vcores > amounts[1].Vcores {
		unit := map[bool]string{true: "-mb", false: "-vcores"}[amounts[0].Memory > amounts[1].Memory]
		if v := r.get("yarn.scheduler.minimum-allocation"+unit, "yarn.scheduler.maximum-allocation"+unit); v != nil {
			r.fail(v.place, "the minimum allocation (%d MB, %d vcores) is above the maximum (%d MB, %d vcores)",
				amounts[0].Memory, amounts[0].Vcores, amounts[1].Memory, amounts[1].Vcores)
		}
	}
	var a scenario.Allocation
	if amounts[0] != (scenario.Resource{Memory: 1024, Vcores: 1}) {
		a.MinAllocation = &amounts[0]
	}
	if amounts[1] != (scenario.Resource{Memory: 8192, Vcores: 4}) {
		a.MaxAllocation = &amounts[1]
	}
	return a
}

// amount reads a pair of keys, of which those of resource types outrank the older ones.
// No request is below 1, so 0 means the same as 1.
func (r *reader) amount(bound, older string, least int64, fallback scenario.Resource) scenario.Resource {
	read := func(kind, suffix string, fallback int64) int64 {
		return max(1, r.integer(r.get("yarn.resource-types."+kind+"."+bound+"-allocation", older+suffix), least, cluster.MaxAmount>>10, fallback))
	}
	return scenario.Resource{Memory: read("memory-mb", "-mb", fallback.Memory), Vcores: read("vcores", "-vcores", fallback.Vcores)}
}
