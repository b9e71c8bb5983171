package vary

import (
	"errors"
	"math/rand/v2"
	"strconv"
	"strings"
	"time"
)

// interleaveSlowdown allows for one processor, and for the hooks at every step.
const interleaveSlowdown = 5

// Interleave runs one goroutine at a time in a seeded order, in virtual time, and looks for leaks at the end.
var Interleave = &Source{
	Name: "interleave", Doc: "which goroutine runs at each step, in virtual time; finds leaks",
	Cause: "interleaving", NeedsOverlay: true, Exposure: 0.1,
	keys: []key{
		{name: "interleave", write: writeInterleave, read: readInterleave},
		{name: "switch", repeats: true, write: writeSwitches, read: readSwitch},
		{
			name:  "time",
			write: func(c Conditions) []string { return valueIf(c.Interleaving.RealTime, "real") },
			read: func(c *Conditions, value string) (err error) {
				c.Interleaving.RealTime, err = ParseTime(value)
				return err
			},
		},
		{
			name: "leaks",
			write: func(c Conditions) []string {
				return valueIf(c.Interleaving.Leaks != StuckLeaks, string(c.Interleaving.Leaks))
			},
			read: func(c *Conditions, value string) (err error) {
				c.Interleaving.Leaks, err = ParseLeaks(value)
				return err
			},
		},
	},
	check: func(c Conditions) error { return c.Interleaving.Check() },
	copy:  func(c *Conditions, from Conditions) { c.Interleaving = from.Interleaving },
	rotate: func(c *Conditions, plan Plan, n int, random *rand.Rand) {
		c.Interleaving = plan.interleaving(drawSeed(random), n)
	},
	apply: func(c Conditions, launch *Launch) {
		launch.Hooks = append(launch.Hooks, c.Interleaving.Hooks()...)
		launch.Slowdown *= interleaveSlowdown
		launch.Added += c.Interleaving.Lateness()
	},
}

// interleaving lets three seeds of four make goroutines late.
func (p Plan) interleaving(seed uint64, n int) Interleaving {
	in := Interleaving{Seed: seed, RealTime: p.RealTime, Leaks: p.Leaks}
	if n%4 != 0 {
		in.Late = p.Delay
	}
	return in
}

// InVirtualTime reports whether a run's sleeps take no real time.
func (c Conditions) InVirtualTime() bool { return c.Interleaving.Seed != 0 && !c.Interleaving.RealTime }

// Check refuses settings that make no sense together.
func (in Interleaving) Check() error {
	switch {
	case in.Seed == 0 && (in.Forced || in.RealTime || in.Leaks != StuckLeaks):
		return errors.New("switch, time and leaks need interleave=SEED")
	case in.Forced && in.Late != 0:
		return errors.New("with switch, only a switch can make a goroutine late: leave out interleave's +DURATION")
	case len(in.Switches) > MostSwitches:
		return errors.New("switch is limited to " + strconv.Itoa(MostSwitches) + " items")
	}
	return nil
}

// ParseTime reads the value of -time.
func ParseTime(text string) (isReal bool, err error) {
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "real":
		return true, nil
	case "virtual":
		return false, nil
	}
	return false, errors.New("want virtual or real")
}

// ParseLeaks reads the value of -leaks.
func ParseLeaks(text string) (Leaks, error) {
	switch word := strings.ToLower(strings.TrimSpace(text)); word {
	case "stuck", "on":
		return StuckLeaks, nil
	case string(AllLeaks), string(NoLeaks):
		return Leaks(word), nil
	}
	return "", errors.New("want stuck, all or off")
}

func writeInterleave(c Conditions) []string {
	in := c.Interleaving
	text := strconv.FormatUint(in.Seed, 10)
	if in.Late != 0 {
		text += "+" + formatDuration(in.Late)
	}
	return valueIf(in.Seed != 0, text)
}

func readInterleave(c *Conditions, value string) (err error) {
	wrong := errors.New("want SEED[+DURATION], with a whole number from 1 and the most lateness for one test")
	seed, late, isLate := strings.Cut(value, "+")
	in := &c.Interleaving
	if in.Seed, err = strconv.ParseUint(strings.TrimSpace(seed), 10, 64); err != nil || in.Seed == 0 {
		return wrong
	}
	if !isLate {
		return nil
	}
	if in.Late, err = time.ParseDuration(strings.TrimSpace(late)); err != nil || in.Late <= 0 {
		return wrong
	}
	return nil
}

func writeSwitches(c Conditions) []string {
	values := valueIf(c.Interleaving.Forced && len(c.Interleaving.Switches) == 0, "none")
	for _, s := range c.Interleaving.Switches {
		values = append(values, s.String())
	}
	return values
}

func readSwitch(c *Conditions, value string) error {
	in, none := &c.Interleaving, strings.EqualFold(value, "none")
	if in.Forced && (none || len(in.Switches) == 0) {
		return errors.New("none must be the only switch")
	}
	in.Forced = true
	if none {
		return nil
	}
	s, err := parseForcedSwitch(value)
	in.Switches = append(in.Switches, s)
	return err
}
