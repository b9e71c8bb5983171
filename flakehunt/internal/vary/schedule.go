package vary

import (
	"errors"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// DefaultDelay is the most that is added to one test, unless -delay says otherwise.
const DefaultDelay = 10 * time.Millisecond

// Schedule makes goroutines and timers late. Catalog chooses which, for each round of the sweep.
var Schedule = &Source{
	Name: "schedule", Doc: "late goroutine starts, timers and synchronisation points",
	Cause: "schedule", NeedsOverlay: true, Exposure: 0.1,
	keys: []key{{name: "schedule", repeats: true, write: writeSchedule, read: readSchedule}},
	copy: func(c *Conditions, from Conditions) {
		c.Round, c.RoundDelay, c.Delays = from.Round, from.RoundDelay, from.Delays
	},
	rotate: func(c *Conditions, plan Plan, n int, _ *rand.Rand) {
		c.Round, c.RoundDelay, c.Delays = n+1, plan.Delay, nil
	},
	apply: func(c Conditions, launch *Launch) {
		for _, delay := range c.Delays {
			var test uint32
			if delay.Test != "" {
				test = hashName(delay.Test)
			}
			launch.addHook("delay", int64(test), int64(delay.ID()), int64(delay.Hit), int64(delay.By))
			launch.Added += delay.By
		}
	},
}

func writeSchedule(c Conditions) (values []string) {
	switch {
	case c.Round == 0:
	case c.RoundDelay == 0 || c.RoundDelay == DefaultDelay:
		values = append(values, strconv.Itoa(c.Round))
	default:
		values = append(values, strconv.Itoa(c.Round)+"+"+formatDuration(c.RoundDelay))
	}
	for _, delay := range c.Delays {
		values = append(values, delay.String())
	}
	return values
}

var (
	roundForm = regexp.MustCompile(`^\+?(\d+)(?:\+(.+))?$`)
	delayForm = regexp.MustCompile(`^(?i)(go|timer|before|after)@(.+):(\d+)(?:#(\d+))?\+(.+)$`)

	errSchedule = errors.New("want a round of the sweep as ROUND[+DURATION], or KIND@FILE:LINE[#HIT]+DURATION with go, timer, before or after, such as go@pool.go:17+4ms")
)

func readSchedule(c *Conditions, value string) error {
	round := roundForm.FindStringSubmatch(value)
	if round != nil {
		return readRound(c, round[1], round[2])
	}
	parts := delayForm.FindStringSubmatch(value)
	if parts == nil {
		return errSchedule
	}
	line, lineErr := parseCount(parts[3])
	by, byErr := time.ParseDuration(parts[5])
	hit, hitErr := 1, error(nil)
	if parts[4] != "" {
		hit, hitErr = parseCount(parts[4])
	}
	if errors.Join(lineErr, byErr, hitErr) != nil || by <= 0 {
		return errSchedule
	}
	site := Site{Kind: Kind(strings.ToLower(parts[1])), File: parts[2], Line: line}
	c.Delays = append(c.Delays, Delay{Site: site, Hit: hit, By: by})
	return nil
}

func readRound(c *Conditions, round, delay string) (err error) {
	if c.Round != 0 {
		return errors.New("a round of the sweep is given twice")
	}
	if c.Round, err = parseCount(round); err != nil {
		return errSchedule
	}
	if delay == "" {
		return nil
	}
	if c.RoundDelay, err = time.ParseDuration(delay); err != nil || c.RoundDelay <= 0 {
		return errSchedule
	}
	return nil
}
