package vary

import "math/rand/v2"

// IO does to sockets and pipes what a busy machine does now and then.
var IO = &Source{
	Name: "io", Doc: "short reads on sockets and pipes, released ports being taken, and children that exec late",
	Cause: "io", NeedsOverlay: true, Exposure: 0.04,
	Remedy: Remedy{InTest: "Replay with one io item at a time, to learn whether a short read, a released port or a program that is still open is the reason."},
	keys: []key{switchesKey("io",
		wordSwitch{"short-reads", func(c *Conditions) *bool { return &c.ShortReads }},
		wordSwitch{"taken-ports", func(c *Conditions) *bool { return &c.TakenPorts }},
		wordSwitch{"late-exec", func(c *Conditions) *bool { return &c.LateExec }})},
	copy: func(c *Conditions, from Conditions) {
		c.ShortReads, c.TakenPorts, c.LateExec = from.ShortReads, from.TakenPorts, from.LateExec
	},
	rotate: func(c *Conditions, _ Plan, _ int, _ *rand.Rand) {
		c.ShortReads, c.TakenPorts, c.LateExec = true, true, true
	},
	apply: func(c Conditions, launch *Launch) {
		launch.addHook("io", oneIf(c.ShortReads), oneIf(c.TakenPorts), oneIf(c.LateExec))
	},
}
