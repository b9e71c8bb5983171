// Package fault lists the known bugs that can be planted in the reference.
// Generators and rules never import it.
package fault

import (
	"fmt"
	"slices"
	"strings"

	"github.com/snag/snag/props/internal/world"
	"github.com/snag/snag/props/internal/worlds/planworld/planfault"
	"github.com/snag/snag/props/internal/worlds/schedworld/schedfault"
	"github.com/snag/snag/props/target"
)

// All returns every fault, world by world.
func All() []world.Fault {
	return slices.Concat(
		planfault.All(),
		schedfault.All(),
	)
}

// IgnoredSettings returns the faults that each ignore one setting of a scheduler. They are too many and too alike for All.
func IgnoredSettings() []world.Fault { return schedfault.IgnoredSettings() }

// Named finds a fault, or an ignored setting.
func Named(name string) (world.Fault, error) {
	for _, f := range slices.Concat(All(), IgnoredSettings()) {
		if strings.EqualFold(f.Name, name) {
			return f, nil
		}
	}
	return world.Fault{}, fmt.Errorf("unknown fault %q; 'snag list faults' names them", name)
}

// Target returns the reference with the fault planted. It supports only the fault's world.
func Target(f world.Fault) target.Target {
	return target.New(world.Everything("fault:"+f.Name, f.World), f.Start)
}
