// Package engine lets rapid, gopter and Go's fuzzer drive the worlds' generators.
package engine

import (
	"math"
	"slices"

	"github.com/leanovate/gopter"
	"pgregory.net/rapid"

	"github.com/snag/snag/props/internal/gen"
	"github.com/snag/snag/props/internal/world"
	"github.com/snag/snag/props/internal/worlds/catalog"
	"github.com/snag/snag/props/scenario"
	"github.com/snag/snag/props/target"
)

// Rapid returns a generator whose steps are the actions of a rapid state machine.
func Rapid(worlds []*world.World, c target.Capabilities) *rapid.Generator[scenario.Scenario] {
	return rapid.Custom(func(t *rapid.T) scenario.Scenario { return catalog.Draw(rapidSource{t}, worlds, c) })
}

type rapidSource struct{ t *rapid.T }

func (s rapidSource) Upto(most uint64) uint64 { return rapid.Uint64Range(0, most).Draw(s.t, "choice") }

func (s rapidSource) Repeat(usual int, step func()) {
	step()
	done := 1
	s.t.Repeat(map[string]func(*rapid.T){"step": func(*rapid.T) {
		done++
		if done <= 4*usual {
			step()
		}
	}})
}

// Gopter returns a generator whose scenarios grow with gopter's size, and shrink by losing steps.
func Gopter(worlds []*world.World, c target.Capabilities) gopter.Gen {
	return func(p *gopter.GenParameters) *gopter.GenResult {
		return gopter.NewGenResult(catalog.Draw(gopterSource{p}, worlds, c), withoutOneStep)
	}
}

type gopterSource struct{ *gopter.GenParameters }

func (s gopterSource) Upto(most uint64) uint64 {
	if most == math.MaxUint64 {
		return s.NextUint64()
	}
	return s.NextUint64() % (most + 1)
}

// Repeat takes gopter's default largest size, 100, for the longest scenario.
func (s gopterSource) Repeat(usual int, step func()) {
	longest := max(1, 4*usual*min(s.MaxSize, 100)/100)
	for range 1 + s.Rng.Intn(longest) {
		step()
	}
}

func withoutOneStep(value any) gopter.Shrink {
	s := value.(scenario.Scenario)
	next := len(s.Steps)
	return func() (any, bool) {
		next--
		if next < 0 {
			return nil, false
		}
		shorter := s
		shorter.Steps = slices.Delete(slices.Clone(s.Steps), next, next+1)
		return shorter, true
	}
}

// RandomBytes returns a fuzz input for a scenario of about the usual length.
func RandomBytes(source gen.Source) []byte {
	data := make([]byte, 40+source.Upto(400))
	for i := range data {
		data[i] = byte(source.Upto(math.MaxUint8))
	}
	return data
}

// Corpus returns the inputs that a fuzzer starts from. From nothing, it would take long to grow any that hold several steps.
func Corpus() (inputs [][]byte) {
	for i := range 4 {
		inputs = append(inputs, RandomBytes(gen.Seeded("corpus", i)))
	}
	return inputs
}

// HandOverEnv names a file to which props.Fuzz writes the scenario that it is given,
// minimized if it fails. That is how `snag pin` reads a crasher of a target that only a test can run.
const HandOverEnv = "SNAG_HAND_OVER"
