package tally

import (
	"cmp"
	"slices"
	"time"

	"github.com/snag/snag/flakehunt/internal/failure"
	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/flakehunt/internal/runner/gotest"
	"github.com/snag/snag/flakehunt/internal/vary"
)

// Limits on what a suspect keeps of its failures.
const (
	samplesPerMix = 2
	maxOutputs    = 3
	maxStacks     = 20
)

// Suspect is one way in which one test failed. Diagnosis makes it a finding or a note.
type Suspect struct {
	Test, Key string
	// Folded says that the failures were in subtests of Test whose names change from run to run.
	Folded bool
	// Samples are a few failures for each mix of sources, the least disturbed first.
	Samples []Sample
	// Stacks are where it was stuck, if it hung.
	Stacks [][]failure.Frame

	positions []int // in Tally.Runs
	proven    bool  // some failure was surely this test's
	outputs   []output
}

type output struct {
	shape string
	report.Output
}

// Sample is one failure, with all that it takes to try it again.
type Sample struct {
	Run Run
	// Conditions are the run's, with the delays that this test got in place of a round.
	Conditions vary.Conditions
	// Neighbours are the delays that other top-level tests got.
	Neighbours []vary.Delay
	Failure    gotest.Failure
	Began      time.Time
	Crowded    bool
}

func newSample(r Run, delays []vary.Delay, f gotest.Failure, result *gotest.Result) Sample {
	c := r.Conditions
	c.Round = 0
	var neighbours []vary.Delay
	for _, delay := range delays {
		if vary.TopLevel(delay.Test) == vary.TopLevel(f.Test) || f.Test == failure.OutsideTests {
			c.Delays = append(c.Delays, delay)
		} else {
			neighbours = append(neighbours, delay)
		}
	}
	rapid, ginkgo := f.Seeds()
	c.RapidSeed, c.GinkgoSeed = cmp.Or(c.RapidSeed, rapid), cmp.Or(c.GinkgoSeed, ginkgo)
	return Sample{Run: r, Conditions: c, Neighbours: neighbours, Failure: f, Began: result.Began, Crowded: result.Crowded}
}

// Count is the number of runs that failed this way and were not acquitted.
func (s *Suspect) Count() int { return len(s.positions) }

// Guessed reports that no failure was surely this test's.
func (s *Suspect) Guessed() bool { return !s.proven }

// FailsWith reports whether two suspects fail as rows of one table do: in one test, on one line, in exactly the same runs.
func (s *Suspect) FailsWith(other *Suspect) bool {
	return s.Key == other.Key && vary.TopLevel(s.Test) == vary.TopLevel(other.Test) &&
		s.Samples[0].Failure.At == other.Samples[0].Failure.At && slices.Equal(s.positions, other.positions)
}

func (s *Suspect) add(position int, sample Sample) {
	s.positions = append(s.positions, position)
	s.proven = s.proven || !sample.Failure.Guessed
	if stack := sample.Failure.Stack; len(stack) > 0 && len(s.Stacks) < maxStacks {
		s.Stacks = append(s.Stacks, stack)
	}
	s.addOutput(sample.Failure.Output)
	s.addSample(sample)
}

// absorb takes over another suspect's failures.
func (s *Suspect) absorb(other *Suspect) {
	s.positions = slices.Compact(slices.Sorted(slices.Values(append(s.positions, other.positions...))))
	s.proven, s.Stacks = s.proven || other.proven, append(s.Stacks, other.Stacks...)
	for _, o := range other.outputs {
		for range o.Count {
			s.addOutput(o.Text)
		}
	}
	for _, sample := range other.Samples {
		s.addSample(sample)
	}
}

func (s *Suspect) addSample(sample Sample) {
	mix, alike := sample.Run.Conditions.Sources(), 0
	for _, kept := range s.Samples {
		if slices.Equal(kept.Run.Conditions.Sources(), mix) {
			alike++
		}
	}
	if alike < samplesPerMix {
		sample.Failure.Output = ""
		s.Samples = append(s.Samples, sample)
		slices.SortFunc(s.Samples, func(a, b Sample) int {
			return cmp.Or(cmp.Compare(a.disturbance(), b.disturbance()), cmp.Compare(a.Run.Index, b.Run.Index))
		})
	}
}

func (s Sample) disturbance() int {
	return len(s.Conditions.Sources().Without(vary.Rand, vary.Map, vary.Select))
}

func (s *Suspect) addOutput(text string) {
	shape := failure.Shape(text)
	if i := slices.IndexFunc(s.outputs, func(o output) bool { return o.shape == shape }); i >= 0 {
		s.outputs[i].Count++
	} else if len(s.outputs) < maxOutputs && text != "" {
		s.outputs = append(s.outputs, output{shape, report.Output{Text: text, Count: 1}})
	}
}

// commonOutputs are the different things that the failing test printed, commonest first.
func (s *Suspect) commonOutputs() []report.Output {
	var outputs []report.Output
	for _, o := range s.outputs {
		outputs = append(outputs, o.Output)
	}
	slices.SortStableFunc(outputs, func(a, b report.Output) int { return cmp.Compare(b.Count, a.Count) })
	return outputs
}

// Snapshot is a copy that later runs do not change.
func (s *Suspect) Snapshot() *Suspect {
	kept := *s
	kept.Samples, kept.Stacks, kept.positions = slices.Clone(s.Samples), slices.Clone(s.Stacks), slices.Clone(s.positions)
	return &kept
}
