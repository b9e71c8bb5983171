package report

import (
	"fmt"
	"path"
	"strings"
)

// Story is a failing schedule, told as the stretches in which one goroutine runs. Its lines are "file:line", as a finding's At is.
type Story struct {
	// Switches counts the forced switches: departures from the order in which a goroutine
	// goes on until it blocks, and the others follow as they became runnable.
	Switches   int         `json:"switches"`
	Goroutines []Goroutine `json:"goroutines"`
	Stretches  []Stretch   `json:"stretches"`
	// Waits are the goroutines that are blocked forever at the end.
	Waits []Wait `json:"waits,omitempty"`
	// Exact is set if the runs of the replay took the same steps. Otherwise Diverged says where and why they did not.
	Exact    bool   `json:"exact"`
	Diverged string `json:"diverged,omitempty"`
}

// Goroutine is one of a story's goroutines. It runs the function of a Test, or was Started at a line, or neither is known.
type Goroutine struct {
	Name    string `json:"name"`
	Test    string `json:"test,omitempty"`
	Started string `json:"started,omitempty"`
}

// Stretch is one goroutine's run from one line to another. A line is empty if it is in the standard library.
type Stretch struct {
	Goroutine string `json:"goroutine"`
	// Skipped counts the stretches that are left out before this one.
	Skipped int    `json:"skipped,omitempty"`
	From    string `json:"from,omitempty"`
	To      string `json:"to,omitempty"`
	Ending  Ending `json:"ending"`
	// Reason is the runtime's word for what it blocks on, such as "chan send".
	Reason string `json:"reason,omitempty"`
	// Forced is set if a switch keeps it from its next turn: for LateMicros, or else until no other goroutine can run.
	Forced     bool  `json:"forced,omitempty"`
	LateMicros int64 `json:"late_us,omitempty"`
	// Code is the text of To, where Forced is set.
	Code string `json:"code,omitempty"`
}

// Ending is how a stretch ends.
type Ending string

// The endings.
const (
	StopsAtStart Ending = "start"  // it has not run yet
	StopsBefore  Ending = "before" // the operation at To
	StopsAfter   Ending = "after"
	Blocks       Ending = "blocks"
	Exits        Ending = "exits"
	Crashes      Ending = "crashes"
)

// Wait is a goroutine that is blocked forever.
type Wait struct {
	Goroutine string `json:"goroutine"`
	At        string `json:"at"`
	Reason    string `json:"reason"`
	// Holders have the lock that it waits for.
	Holders []Holder `json:"holders,omitempty"`
}

// Holder is a goroutine that has a lock, and the line at which it took it.
type Holder struct {
	Goroutine string `json:"goroutine"`
	At        string `json:"at"`
}

// Margin is the least lateness that fails a test which passed the hunt. It is more than -delay.
type Margin struct {
	Package string `json:"package"`
	Test    string `json:"test"`
	Micros  int64  `json:"margin_us"`
	// At is where a goroutine is late, and Deadline the line that set the time which it then misses.
	At       string `json:"at"`
	Deadline string `json:"deadline,omitempty"`
	Says     string `json:"says,omitempty"`
	Replay   string `json:"replay"`
}

// Least is the margin to three digits.
func (m Margin) Least() string { return shortDuration(m.Micros) }

// Sentence says how late a goroutine must be, and where.
func (m Margin) Sentence() string {
	sentence := fmt.Sprintf("fails if a goroutine is %s late at %s", m.Least(), m.At)
	if m.Deadline != "" {
		sentence += ", for the deadline of " + m.Deadline
	}
	return sentence
}

func shortDuration(micros int64) string {
	if micros >= 100_000 {
		return fmt.Sprintf("%d ms", (micros+500)/1000)
	}
	return fmt.Sprintf("%.3g ms", float64(micros)/1000)
}

// Sentences tells the story: who the goroutines are, each stretch, and who waits for whom.
func (s Story) Sentences() []string {
	var sentences, cast []string
	for _, alike := range Partition(s.Goroutines, func(g Goroutine) []string { return []string{g.Test + " " + g.Started} }) {
		cast = append(cast, introduce(alike))
	}
	if len(cast) > 0 {
		sentences = append(sentences, strings.Join(cast, "; "))
	}
	for _, stretch := range s.Stretches {
		if stretch.Skipped > 0 {
			sentences = append(sentences, fmt.Sprintf("… (%d more)", stretch.Skipped))
		}
		sentence := stretch.Goroutine + " " + stretch.Sentence()
		if stretch.Code != "" {
			sentence += ":  " + stretch.Code
		}
		sentences = append(sentences, sentence)
	}
	for _, wait := range s.Waits {
		sentences = append(sentences, wait.Sentence())
	}
	return sentences
}

// Sentence says what the goroutine is.
func (g Goroutine) Sentence() string { return introduce([]Goroutine{g}) }

// introduce describes goroutines of one origin.
func introduce(alike []Goroutine) string {
	names := make([]string, len(alike))
	for i, g := range alike {
		names[i] = g.Name
	}
	subject, is, starts := strings.Join(names, ", "), "is", "starts"
	if len(alike) > 1 {
		is, starts = "are", "start"
	}
	switch {
	case alike[0].Test != "":
		return fmt.Sprintf("%s %s %s", subject, is, alike[0].Test)
	case alike[0].Started != "":
		return fmt.Sprintf("%s %s at %s", subject, starts, path.Base(alike[0].Started))
	}
	return fmt.Sprintf("%s %s in the standard library", subject, starts)
}

// Sentence says what the goroutine does, without naming it.
func (s Stretch) Sentence() string {
	held := "is paused"
	if s.LateMicros > 0 {
		held = "is " + shortDuration(s.LateMicros) + " late"
	}
	runs, to := "runs", "a call in the standard library"
	if s.To != "" {
		to = path.Base(s.To)
	}
	if s.From != "" && s.From != s.To {
		runs = "runs from " + path.Base(s.From)
	}
	switch {
	case s.Ending == StopsAtStart:
		return held + " at its start"
	case s.Ending == Exits && s.To != "" && s.To != s.From:
		return fmt.Sprintf("%s through %s and ends", runs, to)
	case s.Ending == Exits && s.From != "":
		return "runs from " + path.Base(s.From) + " to its end"
	case s.Ending == Exits:
		return "runs to its end"
	case s.Ending == Crashes:
		return runs + " and ends the process"
	case s.Ending == Blocks && s.Forced:
		return fmt.Sprintf("%s until it blocks at %s (%s), and %s when it wakes", runs, to, s.Reason, held)
	case s.Ending == Blocks:
		return fmt.Sprintf("%s until it blocks at %s (%s)", runs, to, s.Reason)
	case s.Forced:
		return fmt.Sprintf("%s and %s %s %s", runs, held, s.Ending, to)
	}
	return fmt.Sprintf("%s and gives way at %s", runs, to)
}

// Sentence says who waits for whom.
func (w Wait) Sentence() string {
	sentence := fmt.Sprintf("%s waits forever at %s (%s)", w.Goroutine, path.Base(w.At), w.Reason)
	for i, holder := range w.Holders {
		who := holder.Goroutine
		if who == w.Goroutine {
			who = "it"
		}
		if i == 0 {
			sentence += fmt.Sprintf(" for the lock that %s took at %s", who, path.Base(holder.At))
		} else {
			sentence += fmt.Sprintf(" and %s at %s", who, path.Base(holder.At))
		}
	}
	return sentence
}
