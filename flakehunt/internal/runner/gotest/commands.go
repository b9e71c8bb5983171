package gotest

import (
	"slices"
	"strings"
	"time"

	"github.com/snag/snag/flakehunt/internal/goflags"
	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/flakehunt/internal/runner"
	"github.com/snag/snag/flakehunt/internal/vary"
)

// ReplayCommand is the replay as the user types it. It holds nothing from the environment.
func (s *Suite) ReplayCommand(replay runner.Replay) string {
	hang := s.workspace.Hang
	// In virtual time a deadlock shows at once.
	if replay.Symptom == report.Deadlock && !replay.Conditions.InVirtualTime() || replay.Symptom == report.Livelock || replay.Symptom == report.Timeout {
		hang = s.hangLimitFor(replay.Test)
	}
	c := replay.Conditions
	if s.workspace.Flags.Race {
		c = c.Without(vary.Race)
	}
	parts := []string{"flakehunt replay", s.directoryFlag()}
	if !c.Plain() {
		parts = append(parts, "-with", runner.Quote(c.String()))
	}
	return joinParts(append(parts, s.selection(replay.Tests, hang)))
}

// HuntCommand is a hunt of this package with the user's go test flags and the given ones.
func (s *Suite) HuntCommand(flags, tests []string) string {
	if s.workspace.Flags.Shuffle != "off" {
		flags = append(slices.Clone(flags), "-shuffle="+s.workspace.Flags.Shuffle)
	}
	return joinParts([]string{"flakehunt", s.directoryFlag(), runner.CommandLine(flags...), s.selection(tests, s.workspace.Hang)})
}

func joinParts(parts []string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " ")
}

func (s *Suite) directoryFlag() string {
	if s.workspace.Flags.Dir == "" {
		return ""
	}
	return runner.CommandLine("-C", s.workspace.Flags.Dir)
}

// selection is the end of a command line: which tests to run, and how to build and start them.
func (s *Suite) selection(tests []string, hang time.Duration) string {
	flags := s.workspace.Flags
	var words []string
	run := flags.Run
	if withoutWholePackage(tests) != nil {
		run = goflags.Narrow(run, tests)
	}
	if run != "" {
		words = append(words, "-run", run)
	}
	if hang > 0 {
		words = append(words, "-hang", hang.String())
	}
	words = slices.Concat(words, flags.Words(), s.Package.Operands(s.workspace.Toolchain.Dir))
	if len(flags.Args) > 0 {
		words = slices.Concat(words, []string{"-args"}, flags.Args)
	}
	return runner.CommandLine(words...)
}

// hangLimitFor is a value for -hang that lets a replay catch the test's hang, or 0 if only -timeout did.
func (s *Suite) hangLimitFor(test string) time.Duration {
	if s.workspace.Hang > 0 || !s.pace.hasHung(test) {
		return s.workspace.Hang
	}
	return (2*s.pace.limit(test, 1, false) + time.Second/2).Truncate(time.Second)
}
