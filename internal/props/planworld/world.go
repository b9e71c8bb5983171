// Package planworld is the plan world: its reference player, generator, rules, shrinking and drawing.
package planworld

import "github.com/snag/snag/internal/props/world"

// World is the plan world.
var World = &world.World{Name: "plan"}
