package vary

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
)

// Memory caps the Go runtime's memory. A hunt varies it only if -memory gives the cap.
var Memory = &Source{
	Name: "memory", Doc: "a cap on the process's memory, given by -memory",
	Cause: "memory", NeedsOverlay: true, Costly: true, OneValue: true, Exposure: 0.01,
	Remedy: Remedy{
		InTest: "Shrink the test's input, or stream it.",
		InCode: "Stream the data, so that less is held at once.",
	},
	keys: []key{{
		name:  "memory",
		write: func(c Conditions) []string { return valueIf(c.Memory != 0, c.Memory.String()) },
		read:  func(c *Conditions, value string) error { return c.Memory.Set(value) },
	}},
	copy:   func(c *Conditions, from Conditions) { c.Memory = from.Memory },
	rotate: func(c *Conditions, plan Plan, _ int, _ *rand.Rand) { c.Memory = plan.Memory },
	apply:  func(c Conditions, launch *Launch) { launch.addHook("memory", int64(c.Memory)) },
}

// Size is an amount of memory in MiB.
type Size int64

var sizeForm = regexp.MustCompile(`^(\d+(?:\.\d+)?)\s*([kmgt])i?b?$`)

// Set implements flag.Value. Units are binary however they are spelled, as in Docker.
func (s *Size) Set(text string) error {
	parts := sizeForm.FindStringSubmatch(strings.ToLower(strings.TrimSpace(text)))
	if parts != nil {
		amount, _ := strconv.ParseFloat(parts[1], 64)
		mib := amount * map[string]float64{"k": 1.0 / 1024, "m": 1, "g": 1 << 10, "t": 1 << 20}[parts[2]]
		if mib >= 1 && mib <= 1<<30 {
			*s = Size(mib)
			return nil
		}
	}
	return errors.New("want a size of at least 1MB with its unit, such as 512MB or 2GiB")
}

func (s Size) String() string {
	if s == 0 {
		return ""
	}
	return fmt.Sprintf("%dMB", int64(s))
}
