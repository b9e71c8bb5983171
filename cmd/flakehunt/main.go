// Flakehunt finds flaky Go tests, names their cause and line, and replays them.
// Run it with -h, or see docs/flakehunt.md.
package main

import "github.com/snag/snag/flakehunt/command"

func main() { command.Main() }
