package vary

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"

	_ "time/tzdata" // zones must not depend on what the machine has installed
)

// String spells the conditions as Parse reads them.
func (c Conditions) String() string {
	var items []string
	add := func(set bool, key string, value func() string) {
		if set {
			items = append(items, key+"="+value())
		}
	}
	number := func(key string, n uint64) {
		add(n != 0, key, func() string { return strconv.FormatUint(n, 10) })
	}
	add(!c.Clock.IsZero(), "clock", func() string { return c.Clock.UTC().Format(time.RFC3339Nano) })
	add(c.Step.Read != 0, "step", c.Step.String)
	add(c.Zone != "", "tz", func() string { return c.Zone })
	add(c.Shuffle != 0, "order", func() string { return strconv.FormatInt(c.Shuffle, 10) })
	add(len(c.Sequence) > 0, "order", func() string { return strings.Join(c.Sequence, "+") })
	add(c.Alone, "order", func() string { return "alone" })
	number("repeat", uint64(c.Repeat))
	number("schedule", uint64(c.Round))
	for _, delay := range c.Delays {
		add(true, "schedule", delay.String)
	}
	add(c.Race, "race", func() string { return "on" })
	number("cpu", uint64(c.CPU))
	add(c.Memory != 0, "memory", c.Memory.String)
	number("rand", c.Rand)
	add(c.SharedDraws, "draws", func() string { return "shared" })
	number("map", c.Map)
	number("select", c.Select)
	number("rapid.seed", c.RapidSeed)
	number("ginkgo.seed", c.GinkgoSeed)
	return strings.Join(items, ",")
}

// formatDuration stays within ASCII, so that a replay command survives any terminal.
func formatDuration(d time.Duration) string { return strings.ReplaceAll(d.String(), "µ", "u") }

var (
	spacedEquals = regexp.MustCompile(`\s*=\s*`)
	itemStart    = regexp.MustCompile(`\s+([\w.]+=)`)
	delayForm    = regexp.MustCompile(`^(?i)(go|timer|before|after)@(.+):(\d+)(?:#(\d+))?\+(.+)$`)
	testName     = regexp.MustCompile(`^(Test|Fuzz|Example)[\pL\pN_]*$`)
)

func splitList(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
}

// Parse reads the value of -with: key=value items between commas or spaces.
func Parse(text string) (Conditions, error) {
	var c Conditions
	seen := map[string]bool{}
	text = itemStart.ReplaceAllString(spacedEquals.ReplaceAllString(text, "="), ",$1")
	for item := range strings.SplitSeq(text, ",") {
		if item = strings.TrimSpace(item); item == "" {
			continue
		}
		key, value, _ := strings.Cut(item, "=")
		key = strings.ToLower(key)
		if seen[key] && key != "schedule" {
			return Conditions{}, fmt.Errorf("%s is given twice", key)
		}
		seen[key] = true
		if err := c.set(key, value); err != nil {
			return Conditions{}, fmt.Errorf("%s: %w", item, err)
		}
	}
	if c.Step.Read != 0 && c.Clock.IsZero() {
		return Conditions{}, errors.New("step needs a clock to step from")
	}
	return c, nil
}

func (c *Conditions) set(key, value string) (err error) {
	switch key {
	case "rand":
		c.Rand, err = parseSeed(value)
	case "draws":
		if c.SharedDraws = strings.EqualFold(value, "shared"); !c.SharedDraws {
			err = errors.New("want draws=shared")
		}
	case "map":
		c.Map, err = parseSeed(value)
	case "select":
		c.Select, err = parseSeed(value)
	case "rapid.seed":
		c.RapidSeed, err = parseSeed(value)
	case "ginkgo.seed":
		c.GinkgoSeed, err = parseSeed(value)
	case "clock":
		c.Clock, err = parseInstant(value)
	case "step":
		c.Step, err = parseStep(value)
	case "tz":
		c.Zone, err = parseZone(value)
	case "order":
		err = c.setOrder(value)
	case "repeat":
		c.Repeat, err = parseCount(value)
	case "schedule":
		err = c.addSchedule(value)
	case "race":
		c.Race, err = parseSwitch(value)
	case "cpu":
		c.CPU, err = parseCount(value)
	case "memory":
		err = c.Memory.Set(value)
	default:
		err = fmt.Errorf("unknown condition: want %v, step, draws, rapid.seed or ginkgo.seed", All())
	}
	return err
}

func parseSeed(text string) (uint64, error) {
	seed, err := strconv.ParseUint(text, 10, 64)
	if err != nil || seed == 0 {
		return 0, errors.New("want a seed: a whole number from 1")
	}
	return seed, nil
}

func parseCount(text string) (int, error) {
	n, err := strconv.ParseInt(text, 10, 32)
	if err != nil || n < 1 {
		return 0, errors.New("want a whole number from 1")
	}
	return int(n), nil
}

func parseSwitch(text string) (bool, error) {
	switch strings.ToLower(text) {
	case "", "on", "true", "1":
		return true, nil
	case "off", "false", "0":
		return false, nil
	}
	return false, errors.New("want on or off")
}

func parseInstant(text string) (time.Time, error) {
	text = strings.Replace(strings.ToUpper(text), " ", "T", 1)
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04Z07:00"} {
		if instant, err := time.Parse(layout, text); err == nil {
			// The hooks keep nanoseconds since 1970 in an int64, with room for a shift.
			if instant.Year() < 1971 || instant.Year() > 2200 {
				return time.Time{}, errors.New("want a year from 1971 to 2200")
			}
			return instant.UTC(), nil
		}
	}
	return time.Time{}, errors.New("want an instant with its zone, such as 2026-03-01T23:57:03Z")
}

func parseStep(text string) (Step, error) {
	text, each := strings.CutPrefix(strings.ToLower(text), "each:")
	read, by, _ := strings.Cut(text, "+")
	n, countErr := parseCount(read)
	d, durationErr := time.ParseDuration(by)
	if countErr != nil || durationErr != nil || d <= 0 {
		return Step{}, errors.New("want READ+DURATION, such as 2+20ms")
	}
	return Step{Read: n, By: d, Each: each}, nil
}

func parseZone(text string) (string, error) {
	if strings.EqualFold(text, "UTC") {
		return "UTC", nil
	}
	if _, err := time.LoadLocation(text); err != nil || text == "" || text == "Local" {
		return "", errors.New("want an IANA zone in its own letter case, such as Europe/Prague")
	}
	return text, nil
}

func (c *Conditions) setOrder(text string) error {
	if strings.EqualFold(text, "alone") {
		c.Alone = true
		return nil
	}
	if seed, err := strconv.ParseInt(text, 10, 64); err == nil && seed != 0 {
		c.Shuffle = seed
		return nil
	}
	for name := range strings.SplitSeq(text, "+") {
		if name = strings.TrimSpace(name); !testName.MatchString(name) {
			return errors.New("want a shuffle seed other than 0, alone, or tests in order, such as TestA+TestB")
		}
		c.Sequence = append(c.Sequence, name)
	}
	return nil
}

func (c *Conditions) addSchedule(text string) error {
	if round, err := parseCount(text); err == nil {
		c.Round = round
		return nil
	}
	bad := errors.New("want a round of the sweep, or KIND@FILE:LINE[#HIT]+DURATION with go, timer, before or after, such as go@pool.go:17+4ms")
	parts := delayForm.FindStringSubmatch(text)
	if parts == nil {
		return bad
	}
	line, lineErr := parseCount(parts[3])
	by, byErr := time.ParseDuration(parts[5])
	hit, hitErr := 1, error(nil)
	if parts[4] != "" {
		hit, hitErr = parseCount(parts[4])
	}
	if errors.Join(lineErr, byErr, hitErr) != nil || by <= 0 {
		return bad
	}
	site := Site{Kind: Kind(strings.ToLower(parts[1])), File: parts[2], Line: line}
	c.Delays = append(c.Delays, Delay{Site: site, Hit: hit, By: by})
	return nil
}
