// Snag finds the smallest scenario in which a cluster scheduler breaks a rule. Run `snag -h` for its commands.
package main

import (
	"github.com/snag/snag/internal/cli"
	"github.com/snag/snag/internal/props/command"
)

func main() { cli.Main("snag", command.Run) }
