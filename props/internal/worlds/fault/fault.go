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

// Named finds a fault.
func Named(name string) (world.Fault, error) {
	for _, f := range All() {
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
