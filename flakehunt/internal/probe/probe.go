// Package probe finds out what one test leaves behind for another. It marks every statement of a
// package, so that the overlay's hooks can end the earlier test at any of them, compare the process's
// state before and after, and undo a change before the later test starts.
package probe

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/flakehunt/internal/srcfile"
)

// Settings say what a probed run does. A step is a pass through a mark in a test file, by any test but the victim.
// Steps count from 1.
type Settings struct {
	// Victim is the top-level test that the state matters to, and Run which of its runs in the process. "" is no probe.
	Victim string
	Run    int
	// Stop ends the other tests at this step, as t.SkipNow would.
	Stop int
	// Save records the state at this step. When the victim starts, the changes are reported, and those in Undo are undone.
	Save int
	Undo []report.State
	// Watch has the statements reported that change this state between the saved step and the next.
	Watch report.State
}

// On reports whether the run is probed.
func (s Settings) On() bool { return s.Victim != "" }

// Variable is the environment variable that carries the settings to the hooks. ownTemp is
// a directory that only this run uses, or "" if it has none.
func (s Settings) Variable(binary, ownTemp string) string {
	text := fmt.Sprintf("FLAKEHUNT_PROBE=victim=%s\nrun=%d\nstop=%d\nsave=%d\nsymbols=%s\ntemp=%s",
		s.Victim, s.Run, s.Stop, s.Save, symbolsOf(binary), ownTemp)
	for _, state := range s.Undo {
		text += fmt.Sprintf("\nundo=%s %s", state.Kind, state.Name)
	}
	if s.Watch.Kind != "" {
		text += fmt.Sprintf("\nwatch=%s %s", s.Watch.Kind, s.Watch.Name)
	}
	return text
}

// Observed is what the hooks reported of a probed run.
type Observed struct {
	// Steps were taken before the victim's last statement.
	Steps int
	// Statement ran between the saved step and the next. Caller is the line of the test's own function that led there.
	Statement, Caller srcfile.Line
	// Changed is what differed from the saved state when the victim started.
	Changed []report.State
	// Writes are the innermost statements of the package that changed the watched state, in order.
	Writes []srcfile.Line
}

// Add takes one record.
func (o *Observed) Add(key, value string) {
	switch key {
	case "steps":
		o.Steps, _ = strconv.Atoi(value)
	case "statement":
		o.Statement = ParseLine(value)
	case "caller":
		o.Caller = ParseLine(value)
	case "changed":
		kind, name, _ := strings.Cut(value, " ")
		o.Changed = append(o.Changed, report.State{Kind: report.StateKind(kind), Name: name})
	case "write":
		if !slices.Contains(o.Writes, ParseLine(value)) {
			o.Writes = append(o.Writes, ParseLine(value))
		}
	}
}

// ParseLine reads "file:line".
func ParseLine(text string) srcfile.Line {
	colon := strings.LastIndexByte(text, ':')
	number, err := strconv.Atoi(text[colon+1:])
	if colon < 0 || err != nil {
		return srcfile.Line{}
	}
	return srcfile.Line{File: text[:colon], Number: number}
}
