package diagnose

import (
	"slices"

	"github.com/snag/snag/flakehunt/internal/failure"
	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/flakehunt/internal/srcfile"
)

// failingLine is where the test fails or is blocked or, if it spins, the loop that every sample of its stack is in.
func (e *experiments) failingLine() srcfile.Line {
	if e.sample.Symptom != report.Livelock {
		return e.sample.At
	}
	shared := sharedFrames(e.sample.Stack, e.stacks)
	for _, frame := range shared {
		if loop, found := e.Tree.OpenLoop(frame.Line); found {
			return loop
		}
	}
	if len(shared) > 0 {
		return shared[0].Line
	}
	return e.sample.At
}

// sharedFrames keeps the frames of a stack whose function is on the other stacks too.
func sharedFrames(stack []failure.Frame, others [][]failure.Frame) []failure.Frame {
	return slices.DeleteFunc(slices.Clone(stack), func(frame failure.Frame) bool {
		return slices.ContainsFunc(others, func(other []failure.Frame) bool {
			return !slices.ContainsFunc(other, func(f failure.Frame) bool { return f.Function == frame.Function })
		})
	})
}
