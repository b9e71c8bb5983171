// Snag finds the smallest scenario in which a cluster scheduler breaks a rule. Run `snag -h` for its commands.
package main

import "github.com/snag/snag/props/command"

func main() { command.Main() }
