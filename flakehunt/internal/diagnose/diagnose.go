// Package diagnose finds out by experiment why a test failed: the fewest
// conditions that bring the failure back, a control that passes, and the line.
package diagnose

import (
	"context"
	"strings"
	"time"

	"github.com/snag/snag/flakehunt/internal/failure"
	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/flakehunt/internal/runner/gotest"
	"github.com/snag/snag/flakehunt/internal/srcfile"
	"github.com/snag/snag/flakehunt/internal/tally"
	"github.com/snag/snag/flakehunt/internal/vary"
)

// Case is a suspect, with what the hunt learned around it.
type Case struct {
	Suite   *gotest.Suite
	Suspect *tally.Suspect
	// Runs is how many runs the package had; Passing are those that the test passed.
	Runs    int
	Passing []tally.Run
	// Order is the package's top-level tests as a plain run starts them.
	Order []string
	// Plan gives fresh values of the sources that may be varied.
	Plan vary.Plan
	// Traced says that the package builds with the overlay.
	Traced bool
	Delay  time.Duration
	// Deadline cuts the experiments short, if set.
	Deadline time.Time
}

// Trial is one experiment: some tests under some conditions.
type Trial struct {
	vary.Conditions
	// Tests is nil for the user's whole selection.
	Tests []string
}

// Diagnosis is what the experiments showed.
type Diagnosis struct {
	Cause    report.Cause
	Detail   string
	Margin   time.Duration
	At       srcfile.Line
	Related  []Place
	Partners []string

	// Replay brought the failure back in Reproduced runs of Tried. Control says when the test passes.
	Replay            Trial
	Reproduced, Tried int
	Control           string

	// Induced, if set, says how the hunt itself caused the failure, in the runs
	// that InducedIn picks or, without that, in all of them.
	Induced   string
	InducedIn func(vary.Conditions) bool

	// tentative marks an answer that stands only if no better one turns up.
	tentative bool
}

// Place is a further line that takes part in a failure.
type Place struct {
	Line srcfile.Line
	Role string
}

// Diagnose runs experiments on one case. Cut short, it returns what it has shown so far.
func Diagnose(ctx context.Context, c Case) Diagnosis {
	l := newLab(ctx, c)
	if l.sample.Ours {
		return Diagnosis{Induced: "crashed inside flakehunt's hooks, which is flakehunt's bug: " + l.sample.Says}
	}
	return l.place(l.diagnose())
}

func (l *lab) diagnose() Diagnosis {
	var fallback *Diagnosis
	var unfinished *Trial // it fails every time, but there was no time to take it apart
	for trial := range l.reproductions() {
		d, shown := l.explain(trial)
		if !shown && l.outOfTime() {
			unfinished = &trial
		}
		if !shown {
			continue
		}
		if d.Induced != "" && l.outOfTime() {
			break // an experiment that could not run acquits nothing
		}
		if d.Induced != "" {
			return d
		}
		if d = l.measure(d); !d.tentative && d.Reproduced*10 >= d.Tried*9 {
			return d
		}
		if fallback == nil || d.surerThan(*fallback) {
			fallback = &d
		}
	}
	if fallback != nil {
		return *fallback
	}
	d := l.unexplained()
	if d.Cause == report.UnknownCause && unfinished != nil {
		if other := l.measure(l.unknown(*unfinished)); other.surerThan(d) {
			return other
		}
	}
	return d
}

func (d Diagnosis) surerThan(other Diagnosis) bool {
	return d.Reproduced*other.Tried > other.Reproduced*d.Tried
}

// Extend gives a case the diagnosis of another row of its table, if that replay fails this
// row too. An acquittal is never passed on: it takes experiments of its own.
func Extend(ctx context.Context, c Case, from Diagnosis) (Diagnosis, bool) {
	if from.Induced != "" || len(from.Replay.Tests) != 1 || len(from.Partners) > 0 || len(from.Replay.Delays) > 0 {
		return Diagnosis{}, false
	}
	l := newLab(ctx, c)
	from.Replay.Tests = l.selections()[0]
	if !l.always(from.Replay, 3) {
		return Diagnosis{}, false
	}
	from.Reproduced, from.Tried = 3, 3
	return from, true
}

// Undiagnosed describes a case with no experiment at all.
func Undiagnosed(c Case) Diagnosis {
	l := newLab(context.Background(), c)
	d := l.unknown(l.asSampled(c.Suspect.Samples[0], l.company(c.Suspect.Samples[0])))
	if len(c.Passing) == 0 {
		d.Replay.Tests = l.selections()[0]
	}
	d.Detail = "not diagnosed"
	return l.place(d)
}

// place settles which line a diagnosis points to. A hang points to where it is stuck
// and anything else to its cause's site; the other line becomes a related one.
func (l *lab) place(d Diagnosis) Diagnosis {
	failed, role := l.sample.At, "fails here"
	if l.sample.Key == failure.HangKey {
		failed, role = l.stuckLine(), "stuck here"
		if d.At.File != "" && failed.File != "" && d.At != failed {
			d.Related = append([]Place{{d.At, "decides whether it gets stuck"}}, d.Related...)
			at := l.Suite.Tree.At(d.At)
			d.Detail = strings.NewReplacer("this line", at, "this goroutine", "the goroutine of "+at, "this timer or sleep", "the timer or sleep of "+at).Replace(d.Detail)
			d.At = failed
		}
	}
	if d.At.File == "" {
		d.At = failed
	} else if failed.File != "" && l.Suite.Tree.At(failed) != l.Suite.Tree.At(d.At) {
		d.Related = append(d.Related, Place{failed, role})
	}
	if also := l.sample.Also; also.File != "" && also != d.At && l.sample.Symptom == report.Race {
		d.Related = append(d.Related, Place{also, "the other access"})
	} else if also.File != "" && also != d.At {
		d.Related = append(d.Related, Place{also, "started the goroutine that panics"})
	}
	return d
}
