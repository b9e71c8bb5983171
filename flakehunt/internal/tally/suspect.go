package tally

import (
	"cmp"
	"slices"
	"time"

	"github.com/snag/snag/flakehunt/internal/failure"
	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/flakehunt/internal/runner"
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
	// PassedOnRerun says that the test's own runner tried it again after some failure, and it passed.
	PassedOnRerun bool
	// Samples are a few failures for each mix of sources, the least varied first. It is never empty while Count is not 0.
	Samples []Sample
	// Stacks are where it was stuck, if it hung.
	Stacks [][]failure.Frame

	occurrences []Occurrence // those that count, by rising position
	discounted  []Occurrence
	proven      bool // some failure was surely this test's
	outputs     []output
}

// Occurrence is one failure in one run.
type Occurrence struct {
	Run *Run

	position int // of Run in the tally
	process  int
	rank     int // among the run's failures
	says     string
}

type output struct {
	shape string
	report.Output
}

// Sample is an occurrence with all that it takes to try it again.
type Sample struct {
	Occurrence
	// Conditions are the run's, with the delays that this test got in place of a round.
	Conditions vary.Conditions
	// Neighbours are the delays that other top-level tests got.
	Neighbours []vary.Delay
	Failure    runner.Failure
	Began      time.Time
	Crowded    bool

	mix     string // the run's sources
	changed int    // how many of its sources are more than seeds
}

func newSample(o Occurrence, delays []vary.Delay, f runner.Failure, result *runner.Result) Sample {
	o.says = f.Says
	s := Sample{Occurrence: o, Conditions: o.Run.Conditions.Without(vary.Schedule), Failure: f, Began: result.Began, Crowded: result.Crowded}
	for _, delay := range delays {
		if vary.TopLevel(delay.Test) == vary.TopLevel(f.Test) || f.Test == failure.OutsideTests {
			s.Conditions.Delays = append(s.Conditions.Delays, delay)
		} else {
			s.Neighbours = append(s.Neighbours, delay)
		}
	}
	rapid, ginkgo := f.Seeds()
	s.Conditions.RapidSeed, s.Conditions.GinkgoSeed = cmp.Or(s.Conditions.RapidSeed, rapid), cmp.Or(s.Conditions.GinkgoSeed, ginkgo)
	s.mix, s.changed = o.Run.Conditions.Sources().String(), len(s.Conditions.Sources().Unseeded())
	return s
}

// Count is the number of runs that failed this way and were not discounted.
func (s *Suspect) Count() int { return len(s.occurrences) }

// Guessed reports that no failure was surely this test's.
func (s *Suspect) Guessed() bool { return !s.proven }

// Conditions lists those of each run in which it failed.
func (s *Suspect) Conditions() []vary.Conditions {
	conditions := make([]vary.Conditions, len(s.occurrences))
	for i, o := range s.occurrences {
		conditions[i] = o.Run.Conditions
	}
	return conditions
}

// Runs lists the indexes of the runs that Count counts, in the order in which they ended.
func (s *Suspect) Runs() []int {
	indexes := make([]int, len(s.occurrences))
	for i, o := range s.occurrences {
		indexes[i] = o.Run.Index
	}
	return indexes
}

// Always reports whether every failure that counts is of the given kind.
func (s *Suspect) Always(is func(Occurrence) bool) bool {
	return !slices.ContainsFunc(s.occurrences, func(o Occurrence) bool { return !is(o) })
}

func (s *Suspect) add(sample Sample) {
	s.occurrences = append(s.occurrences, sample.Occurrence)
	s.proven = s.proven || !sample.Failure.Guessed
	s.PassedOnRerun = s.PassedOnRerun || sample.Failure.PassedOnRerun
	if len(sample.Failure.Stack) > 0 && len(s.Stacks) < maxStacks {
		s.Stacks = append(s.Stacks, sample.Failure.Stack)
	}
	s.addOutput(sample.Failure.Output, 1)
	s.addSample(sample)
}

// absorb takes over another suspect's failures.
func (s *Suspect) absorb(other *Suspect) {
	s.addOccurrences(other.occurrences)
	s.discounted = append(s.discounted, other.discounted...)
	s.proven, s.Stacks = s.proven || other.proven, append(s.Stacks, other.Stacks...)
	for _, o := range other.outputs {
		s.addOutput(o.Text, o.Count)
	}
	for _, sample := range other.Samples {
		s.addSample(sample)
	}
}

// addOccurrences keeps one for each run.
func (s *Suspect) addOccurrences(more []Occurrence) {
	s.occurrences = append(s.occurrences, more...)
	slices.SortStableFunc(s.occurrences, func(a, b Occurrence) int { return cmp.Compare(a.position, b.position) })
	s.occurrences = slices.CompactFunc(s.occurrences, func(a, b Occurrence) bool { return a.position == b.position })
}

func (s *Suspect) addSample(sample Sample) {
	alike := 0
	for _, kept := range s.Samples {
		if kept.mix == sample.mix {
			alike++
		}
	}
	if alike < samplesPerMix {
		sample.Failure.Output = ""
		s.Samples = append(s.Samples, sample)
		slices.SortFunc(s.Samples, func(a, b Sample) int {
			return cmp.Or(cmp.Compare(a.changed, b.changed), cmp.Compare(a.Run.Index, b.Run.Index))
		})
	}
}

func (s *Suspect) addOutput(text string, count int) {
	shape := failure.Shape(text)
	i := slices.IndexFunc(s.outputs, func(o output) bool { return o.shape == shape })
	switch {
	case i >= 0:
		s.outputs[i].Count += count
	case len(s.outputs) < maxOutputs && text != "":
		s.outputs = append(s.outputs, output{shape, report.Output{Text: text, Count: count}})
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

func (s *Suspect) messages() []string {
	messages := make([]string, len(s.occurrences))
	for i, o := range s.occurrences {
		messages[i] = o.says
	}
	return messages
}

// Snapshot is a copy that later runs do not change.
func (s *Suspect) Snapshot() *Suspect {
	kept := *s
	kept.Samples, kept.Stacks, kept.occurrences = slices.Clone(s.Samples), slices.Clone(s.Stacks), slices.Clone(s.occurrences)
	return &kept
}
