package vary

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// Size is an amount of memory in MiB.
type Size int64

var sizeForm = regexp.MustCompile(`^(\d+(?:\.\d+)?)\s*([kmgt])i?b?$`)

// Set implements flag.Value. Units are binary however they are spelled, as in Docker.
func (s *Size) Set(text string) error {
	if parts := sizeForm.FindStringSubmatch(strings.ToLower(strings.TrimSpace(text))); parts != nil {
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
