package vary

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"
)

// Clock sets the wall clock. The instants that it tries are in instants.go.
var Clock = &Source{
	Name: "clock", Doc: "the wall clock, around the edges of seconds, days, years and daylight saving, and its resolution",
	Cause: "clock", NeedsOverlay: true, Exposure: 0.05,
	Remedy: Remedy{
		InTest: "Use a fixed time instead of the present one.",
		InCode: "Check that the code is right at that time, as users will meet it too. Then let the test pass in a clock, and test that time.",
	},
	keys: []key{
		{
			name: "clock",
			write: func(c Conditions) []string {
				if c.Clock.IsZero() {
					return nil
				}
				return []string{c.Clock.UTC().Format(time.RFC3339Nano)}
			},
			read: func(c *Conditions, value string) (err error) {
				c.Clock, err = parseInstant(value)
				return err
			},
		},
		{
			name: "step",
			write: func(c Conditions) []string {
				if c.Step.Read == 0 {
					return nil
				}
				return []string{c.Step.String()}
			},
			read: func(c *Conditions, value string) (err error) {
				c.Step, err = parseStep(value)
				return err
			},
		},
		shortDurationKey("resolution", func(c *Conditions) *time.Duration { return &c.Resolution }),
		shortDurationKey("filelag", func(c *Conditions) *time.Duration { return &c.FileLag }),
	},
	check: func(c Conditions) error {
		if c.Step.Read != 0 && c.Clock.IsZero() {
			return errors.New("step needs a clock to step from")
		}
		return nil
	},
	copy: func(c *Conditions, from Conditions) {
		c.Clock, c.Step, c.Resolution, c.FileLag = from.Clock, from.Step, from.Resolution, from.FileLag
	},
	rotate: func(c *Conditions, plan Plan, n int, random *rand.Rand) {
		c.Clock, c.Step = clockTurn(plan.Date, c.Zone, n, random)
		if plan.NoSteps { // the run starts on the far side of the boundary
			c.Clock, c.Step = c.Clock.Add(c.Step.By), Step{}
		}
	},
	adapt: func(c *Conditions, plan Plan, turnOf func(*Source) int) {
		// The clock's own rotation seldom meets a zone that changes its offset.
		if c.Zone != "" && c.Clock.IsZero() {
			c.Clock = nearShift(plan.Date, c.Zone, turnOf(Zone), plan.random("shift", turnOf(Zone)))
		}
		c.Step.Each = c.Step.Read != 0
	},
	apply: func(c Conditions, launch *Launch) {
		if !c.Clock.IsZero() {
			launch.addHook("clock", c.Clock.UnixNano(), int64(c.Step.Read), int64(c.Step.By), oneIf(c.Step.Each))
		}
		if c.Resolution != 0 {
			launch.addHook("resolution", int64(c.Resolution))
		}
		if c.FileLag != 0 {
			launch.addHook("filelag", int64(c.FileLag))
		}
	},
}

// Step moves the wall clock forward at one of the tests' reads. The first read shows Clock.
type Step struct {
	Read int // from 1
	By   time.Duration
	// Each gives every test a clock of its own, and so a first read of its own. One run then
	// tries them all, but time can seem to run backwards, so a failure must be confirmed without.
	Each bool
}

func (s Step) String() string {
	text := fmt.Sprintf("%d+%s", s.Read, formatDuration(s.By))
	if s.Each {
		return "each:" + text
	}
	return text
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

func shortDurationKey(name string, field func(*Conditions) *time.Duration) key {
	return key{
		name:  name,
		write: func(c Conditions) []string { return valueIf(*field(&c) != 0, formatDuration(*field(&c))) },
		read: func(c *Conditions, value string) error {
			d, err := time.ParseDuration(strings.ToLower(value))
			if err != nil || d < time.Microsecond || d > 2*time.Second {
				return errors.New("want a duration from 1us to 2s, such as 4ms")
			}
			*field(c) = d
			return nil
		},
	}
}
