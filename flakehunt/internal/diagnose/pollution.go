package diagnose

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/snag/snag/flakehunt/internal/failure"
	"github.com/snag/snag/flakehunt/internal/probe"
	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/flakehunt/internal/runner"
	"github.com/snag/snag/flakehunt/internal/srcfile"
	"github.com/snag/snag/flakehunt/internal/vary"
)

// This file finds the statement by which an earlier test, or the test's own first run, decides its outcome.

// A pollution is one trial in which earlier tests have an effect on the suspect.
type pollution struct {
	*experiments
	trial Trial
	// effect is the answer that they bring about: a failure or, if the suspect needs their set-up, a pass.
	effect answer
	// step is the last one at which they can be ended without having that effect.
	step      int
	statement srcfile.Line
}

// withPollutingLine points a diagnosis to the statement that changes the shared state, and names that state.
// The earlier test is ended just before the statement and just after it, and then the change is undone.
func (e *experiments) withPollutingLine(d Diagnosis, t Trial, effect answer) Diagnosis {
	if !e.abilities.Traces || !e.abilities.SelectsTests || e.Suspect.Test == failure.OutsideTests {
		return d
	}
	// The cause stands without the line.
	defer func(cutShort bool) { e.cutShort = cutShort }(e.cutShort)
	p := pollution{experiments: e, trial: t, effect: effect}
	if !p.findStep() {
		return d
	}
	observed, hasEffect := p.observe(report.State{})
	if !hasEffect || observed.Statement.File == "" {
		return d
	}
	p.statement = observed.Statement
	d.Site, d.polluted = p.statement, &p
	states := p.decisiveStates(observed.Changed)
	if len(states) > 0 {
		write := p.writeTo(states[0])
		d.Site = cmp.Or(write, p.statement)
	}
	for _, line := range []srcfile.Line{p.statement, observed.Caller} {
		listed := len(d.Related) > 0 && e.Tree.At(d.Related[len(d.Related)-1].Line) == e.Tree.At(line)
		if !listed {
			d.Related = append(d.Related, Place{line, "called from here"})
		}
	}
	for _, state := range states {
		d.Evidence.States = append(d.Evidence.States, p.forReport(state))
	}
	return d
}

func (p pollution) job(settings probe.Settings) runner.Job {
	job := p.trial.job()
	job.Marks = settings
	job.Marks.Victim, job.Marks.Run = vary.TopLevel(p.Suspect.Test), max(1, p.trial.Repeat)
	return job
}

func (p pollution) hasEffectBy(step int) bool {
	return p.run(p.job(probe.Settings{Stop: step})) == p.effect
}

// findStep looks for the last step that turns the answer: a test may change the state and put it back, before it changes it for good.
func (p *pollution) findStep() bool {
	const laterSamples = 12
	if !p.hasEffectBy(0) || p.last.Trace.Probe.Steps == 0 {
		return false
	}
	end := p.last.Trace.Probe.Steps + 1
	if p.hasEffectBy(1) {
		return false
	}
	goOn := p.within(1)
	for without := 1; without > p.step && goOn() && !p.outOfTime(); {
		for with := end; with-without > 1; {
			middle := (without + with) / 2
			if p.hasEffectBy(middle) {
				with = middle
			} else {
				without = middle
			}
		}
		p.step = without
		for later := end - 1; later > p.step+1 && without == p.step && p.cost() < slowRun; later -= 1 + (end-p.step)/laterSamples {
			if !p.hasEffectBy(later) {
				without = later
			}
		}
	}
	return p.step > 0 && p.turnsAtStep(p.repeats())
}

func (p pollution) turnsAtStep(runs int) bool {
	before, after := p.job(probe.Settings{Stop: p.step}), p.job(probe.Settings{Stop: p.step + 1})
	return p.every(after, runs, p.effect) && p.count(before, runs, p.effect) == 0 && !p.outOfTime()
}

// observe ends the earlier test just after the statement, and reports what that changed.
func (p pollution) observe(watch report.State) (observed probe.Observed, hasEffect bool) {
	hasEffect = p.run(p.job(probe.Settings{Save: p.step, Stop: p.step + 1, Watch: watch})) == p.effect
	return p.last.Trace.Probe, hasEffect
}

// decisiveStates finds the fewest changes that have to be undone. Undoing must give the answer that ending the test before the statement gives.
func (p pollution) decisiveStates(changed []report.State) []report.State {
	const mostSingles = 12
	without := p.run(p.job(probe.Settings{Stop: p.step}))
	if without == neither {
		return nil
	}
	undoes := func(runs int, states ...report.State) bool {
		return p.every(p.job(probe.Settings{Save: p.step, Stop: p.step + 1, Undo: states}), runs, without)
	}
	slices.SortStableFunc(changed, func(a, b report.State) int { return cmp.Compare(p.rank(a), p.rank(b)) })
	for _, state := range changed[:min(len(changed), mostSingles)] {
		if undoes(p.repeats(), state) {
			return []report.State{state}
		}
	}
	if len(changed) < 2 || !undoes(1, changed...) {
		return nil
	}
	fewest := minimal(changed, func(states []report.State) bool { return undoes(1, states...) })
	if !undoes(p.repeats(), fewest...) {
		return nil
	}
	return fewest
}

// rank puts the likelier state first. A goroutine comes before the variables that it may go on to change.
func (p pollution) rank(state report.State) int {
	if state.Kind != report.VariableState {
		return 0
	}
	pkg, _, _ := probe.SplitVariable(state.Name)
	return 1 + probe.Rank(pkg, p.Tree.ModulePath)
}

var locking = regexp.MustCompile(`\.R?(Lock|Unlock)\(\)`)

// writeTo is the statement of the code under test that changes the state, if that says more than the test's call does.
// One that writes through a receiver or a parameter does not: it is the caller that chose the shared value.
func (p pollution) writeTo(state report.State) srcfile.Line {
	if state.Kind == report.GoroutineState {
		creator := probe.ParseLine(state.Name)
		if p.Tree.Owns(creator.File) {
			return creator
		}
	}
	observed, hasEffect := p.observe(state)
	pkg, name, isVariable := probe.SplitVariable(state.Name)
	own := state.Kind == report.VariableState && isVariable && probe.Rank(pkg, p.Tree.ModulePath) == 0
	for _, write := range observed.Writes {
		text := p.Tree.Text(write)
		namesIt := regexp.MustCompile(`(^|[^\w.])` + regexp.QuoteMeta(name) + `\b`).MatchString(text)
		if hasEffect && !locking.MatchString(text) && (!own || namesIt && !p.isShadowed(write, name)) {
			return write
		}
	}
	return srcfile.Line{}
}

// isShadowed reports whether the function around a line has a receiver or a parameter of that name.
func (p pollution) isShadowed(line srcfile.Line, name string) bool {
	for ; line.Number > 0; line.Number-- {
		text := p.Tree.Text(line)
		if strings.HasPrefix(text, "func ") {
			return regexp.MustCompile(`[(,] ?` + regexp.QuoteMeta(name) + `[ ,]`).MatchString(text)
		}
	}
	return false
}

func (p pollution) forReport(state report.State) report.State {
	switch state.Kind {
	case report.VariableState:
		state.Package, state.Name, _ = probe.SplitVariable(state.Name)
	case report.GoroutineState:
		state.Name = p.Tree.At(probe.ParseLine(state.Name))
	}
	return state
}

// isPollutedAlike reports whether the statement that decides another test's outcome decides the suspect's too.
func (e *experiments) isPollutedAlike(d Diagnosis) bool {
	p := *d.polluted
	p.experiments, p.trial = e, d.Replay
	if p.effect == passes {
		p.trial = *d.Control
	}
	observed, hasEffect := p.observe(report.State{})
	return hasEffect && observed.Statement == p.statement && p.turnsAtStep(1)
}

// describeStates says what the line of a diagnosis does, after the rest of its sentence.
func describeStates(d Diagnosis, at string) string {
	if d.Evidence.Site == "" {
		return ""
	}
	line := lineInWords(d.Evidence.Site, at)
	if len(d.Evidence.States) == 0 {
		return "; " + line + " makes the difference"
	}
	if d.Evidence.States[0].Kind == report.GoroutineState && len(d.Evidence.States) == 1 {
		return "; " + line + " leaves a goroutine running"
	}
	return "; " + line + " changes " + and(report.StatesInWords(d.Evidence.States))
}
