// Package mutant switches among the mutants that `snag power -mutate code` compiles into one binary.
// The source of core does not import it: only the mutated copy does. It serves one goroutine.
package mutant

// stepBound is far more checks than the reference makes in one step of a generated scenario.
const stepBound = 500_000

var active, checksLeft int

// Reached is called, if it is set, with every mutant whose place in the code is reached.
var Reached func(id int)

// On reports whether a mutant is the active one. It panics in a step that does not end.
func On(id int) bool {
	if active == 0 {
		if Reached != nil {
			Reached(id)
		}
		return false
	}
	checksLeft--
	if checksLeft < 0 {
		panic("the step does not end")
	}
	return id == active
}

// During runs one step with a mutant active. Ids start at 1, and 0 is the code as it stands.
func During(id int, step func()) {
	active, checksLeft = id, stepBound
	defer func() { active = 0 }()
	step()
}
