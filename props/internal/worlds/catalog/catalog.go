// Package catalog lists the worlds.
package catalog

import (
	"fmt"
	"slices"

	"github.com/snag/snag/props/internal/gen"
	"github.com/snag/snag/props/internal/schema"
	"github.com/snag/snag/props/internal/world"
	"github.com/snag/snag/props/internal/worlds/planworld"
	"github.com/snag/snag/props/internal/worlds/quotaworld"
	"github.com/snag/snag/props/internal/worlds/schedworld"
	"github.com/snag/snag/props/scenario"
	"github.com/snag/snag/props/target"
)

// Worlds holds every world, the default first.
var Worlds = world.List{
	planworld.World,
	schedworld.Capacity,
	schedworld.Fair,
	quotaworld.World,
}

// Names lists the worlds' names.
func Names() []string { return Worlds.Names() }

// World finds a world by name.
func World(name string) (*world.World, error) { return Worlds.Named(name) }

// Reference returns the reference implementation of every world.
func Reference() target.Target {
	return target.New(world.Everything("reference", Names()...), func(setup scenario.Setup) (target.Player, error) {
		w, err := World(setup.World())
		if err != nil {
			return nil, err
		}
		return w.Reference(setup)
	})
}

// Supported lists the worlds that a target supports, or says that there is none.
func Supported(c target.Capabilities) (worlds []*world.World, err error) {
	for _, w := range Worlds {
		if slices.Contains(c.Supports, w.Name) {
			worlds = append(worlds, w)
		}
	}
	if len(worlds) == 0 {
		return nil, fmt.Errorf("%s supports %q; expected %s", c.Name, c.Supports, schema.Either(Names()))
	}
	return worlds, nil
}

// Draw generates a scenario for a target, in one of the worlds that Supported listed.
func Draw(source gen.Source, worlds []*world.World, c target.Capabilities) scenario.Scenario {
	r := gen.New(source)
	return gen.Pick(r, worlds...).Generate(r, world.Options{Capabilities: c})
}
