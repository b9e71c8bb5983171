package world

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/snag/snag/props/internal/schema"
	"github.com/snag/snag/props/scenario"
	"github.com/snag/snag/props/target"
)

var allSteps, basicSteps = stepKinds()

func stepKinds() (all, basic []string) {
	for field := range reflect.TypeFor[scenario.Step]().Fields() {
		if field.Tag.Get("world") == "" {
			continue
		}
		kind, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		all = append(all, kind)
		if field.Tag.Get("optin") == "" {
			basic = append(basic, kind)
		}
	}
	return all, basic
}

// Everything returns the capabilities of a target that takes any scenario of the worlds.
func Everything(name string, worlds ...string) target.Capabilities {
	return target.Capabilities{Name: name, Supports: worlds, Steps: slices.Clone(allSteps)}
}

// Takes reports whether a target may be sent a kind of step, such as "update".
func Takes(c target.Capabilities, kind string) bool {
	if c.Steps == nil {
		return slices.Contains(basicSteps, kind) || kind == "reconfigure" && slices.Contains(c.Features, target.Reconfiguring)
	}
	return slices.Contains(c.Steps, kind)
}

// TakesAll reports whether a target lists every kind of step, as Everything does.
func TakesAll(c target.Capabilities) bool { return slices.Equal(c.Steps, allSteps) }

// Suits says why a target must not be sent a scenario of this world, or returns nil.
func (w *World) Suits(c target.Capabilities, s scenario.Scenario) error {
	if !slices.Contains(c.Supports, w.Name) {
		return fmt.Errorf("%s does not support the %s world", c.Name, w.Name)
	}
	if !TakesAll(c) {
		for _, step := range s.Steps {
			kind := step.Kind()
			if !Takes(c, kind) {
				return fmt.Errorf("%s does not take the %s step", c.Name, kind)
			}
		}
	}
	if err := WithinRanges(c, s); err != nil || w.Admits == nil {
		return err
	}
	return w.Admits(c, s)
}

// WithinRanges refuses a scenario with a time or an amount beyond the target's bounds.
func WithinRanges(c target.Capabilities, s scenario.Scenario) error {
	if c.MaxTime == 0 && c.MaxMemory == 0 && c.MaxVcores == 0 {
		return nil
	}
	return walkRanges(c, s)
}

// walkRanges stands apart since it moves its arguments to the heap.
func walkRanges(c target.Capabilities, s scenario.Scenario) (err error) {
	schema.Walk(&s, func(part schema.Part) {
		var most int64
		switch part.Unit {
		case schema.Instant, schema.Duration:
			most = c.MaxTime
		case schema.Memory:
			most = c.MaxMemory
		case schema.Vcores:
			most = c.MaxVcores
		}
		n := part.Number()
		if n != nil && most != 0 && (*n > most || *n < -most) && err == nil {
			err = fmt.Errorf("%s takes no %s beyond %d, and here is %d", c.Name, part.Key, most, *n)
		}
	})
	return err
}
