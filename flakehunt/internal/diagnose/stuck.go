package diagnose

import (
	"slices"

	"github.com/snag/snag/flakehunt/internal/failure"
	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/flakehunt/internal/srcfile"
)

// stuckLine is where a hang is blocked or, if it spins, the loop that every sample of its stack is in.
func (l *lab) stuckLine() srcfile.Line {
	if l.sample.Symptom != report.Livelock {
		return l.sample.At
	}
	shared := sharedFrames(l.sample.Stack, l.stacks)
	for _, frame := range shared {
		if loop, found := l.Suite.Tree.OpenLoop(frame.Line); found {
			return loop
		}
	}
	if len(shared) > 0 {
		return shared[0].Line
	}
	return l.sample.At
}

// sharedFrames keeps the frames of a stack whose function is on the other stacks too.
func sharedFrames(stack []failure.Frame, others [][]failure.Frame) []failure.Frame {
	return slices.DeleteFunc(slices.Clone(stack), func(frame failure.Frame) bool {
		return slices.ContainsFunc(others, func(other []failure.Frame) bool {
			return !slices.ContainsFunc(other, func(f failure.Frame) bool { return f.Function == frame.Function })
		})
	})
}
