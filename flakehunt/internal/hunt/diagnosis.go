package hunt

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/snag/snag/flakehunt/internal/diagnose"
	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/flakehunt/internal/runner"
	"github.com/snag/snag/flakehunt/internal/tally"
	"github.com/snag/snag/flakehunt/internal/vary"
)

const (
	// leastDiagnosisTime is what all diagnoses together get if the runs took less.
	leastDiagnosisTime = time.Minute
	// leastTimeLimit is for one diagnosis. With less each, none of many would get anywhere.
	leastTimeLimit = 10 * time.Second
)

// suspectProgress is how far one suspect's diagnosis has come.
type suspectProgress struct {
	diagnosis *diagnose.Diagnosis
	timeLimit time.Duration // that it had
	// hadPassed says that the test had passed some run by then, as one that always leaks does in the runs that look for no leaks.
	hadPassed bool
	// mismatches counts the diagnoses of similar failures that did not fit it.
	mismatches int
	// induced is the last way in which the hunt was found to cause some of its failures.
	induced *diagnose.Induced
}

// progress must be called with the lock held.
func (p *packageHunt) progress(s *tally.Suspect) *suspectProgress {
	if p.progressOf[s] == nil {
		p.progressOf[s] = &suspectProgress{}
	}
	return p.progressOf[s]
}

// A cluster is suspects of one package that may be one bug. The first is diagnosed, and the others are checked against it.
type cluster struct {
	p        *packageHunt
	suspects []*tally.Suspect
}

// limitDiagnosis gives diagnosis as long as the hunt has taken so far, unless -budget or -diagnose has decided.
func (h *hunter) limitDiagnosis(ctx context.Context) (context.Context, context.CancelFunc) {
	if h.options.Budget > 0 || h.options.DiagnoseOnly != "" {
		return context.WithCancel(ctx)
	}
	return context.WithTimeout(ctx, max(leastDiagnosisTime, time.Since(h.options.Began)))
}

// diagnoseAll has the suspects diagnosed, once the runs are over and the machine is quiet. Each round takes
// up those that did not fit their cluster's diagnosis, and those for which there is now more time.
func (h *hunter) diagnoseAll(ctx context.Context, packages []*packageHunt) {
	ctx, cancel := h.limitDiagnosis(ctx)
	defer cancel()
	for ctx.Err() == nil {
		var clusters, alwaysFailing []cluster
		for _, p := range packages {
			for _, c := range p.clusters() {
				if c.suspects[0].Count() == len(p.tally.Runs) { // experiments say little about these
					alwaysFailing = append(alwaysFailing, c)
				} else {
					clusters = append(clusters, c)
				}
			}
		}
		if !h.diagnoseRound(ctx, append(clusters, alwaysFailing...)) {
			break
		}
	}
	for _, p := range packages {
		p.discountConsequences()
	}
}

func (h *hunter) diagnoseRound(ctx context.Context, clusters []cluster) (didSomething bool) {
	var workers errgroup.Group
	var diagnosed atomic.Bool
	workers.SetLimit(h.options.Cores)
	for i, c := range clusters {
		workers.Go(func() error {
			turns := (len(clusters) - i + h.options.Cores - 1) / h.options.Cores
			if ctx.Err() == nil && c.p.diagnoseCluster(ctx, c.suspects, timeLimit(ctx, turns)) {
				diagnosed.Store(true)
			}
			return nil
		})
	}
	_ = workers.Wait()
	return diagnosed.Load()
}

// timeLimit is the time for the first of so many diagnoses in a row, or 0 if ctx has no deadline.
func timeLimit(ctx context.Context, turns int) time.Duration {
	deadline, limited := ctx.Deadline()
	if !limited {
		return 0
	}
	return shareOfTime(max(time.Until(deadline), time.Nanosecond), turns)
}

// shareOfTime is three times an equal share, since most diagnoses end early, but never most of what is left for others.
func shareOfTime(left time.Duration, turns int) time.Duration {
	if turns == 1 {
		return left
	}
	return min(left, max(leastTimeLimit, min(3*left/time.Duration(turns), left*3/5)))
}

// clusters gathers the suspects that still need a diagnosis. Those that were cut short come last, each by itself.
func (p *packageHunt) clusters() []cluster {
	p.mu.Lock()
	defer p.mu.Unlock()
	var pending []*tally.Suspect
	var clusters, cutShort []cluster
	for _, s := range p.tally.Suspects {
		p.catchUp(s)
		switch d := p.progress(s).diagnosis; {
		case s.Count() == 0 || !p.wantsDiagnosis(s):
		case d == nil:
			pending = append(pending, s)
		case d.Evidence.CutShort:
			cutShort = append(cutShort, cluster{p, []*tally.Suspect{s}})
		}
	}
	for _, alike := range report.Partition(pending, p.similarityKeys) {
		// The most frequent failure is the easiest to bring back.
		slices.SortStableFunc(alike, func(a, b *tally.Suspect) int { return cmp.Compare(b.Count(), a.Count()) })
		clusters = append(clusters, cluster{p, alike})
	}
	return append(clusters, cutShort...)
}

// catchUp applies to a suspect the runs that came after its last diagnosis. The lock must be held.
func (p *packageHunt) catchUp(s *tally.Suspect) {
	progress := p.progress(s)
	if progress.induced != nil && progress.induced.Predictable {
		s.Discount(progress.induced.In)
	}
	if progress.diagnosis != nil && progress.diagnosis.Evidence.Pattern == report.AlwaysFails && !progress.hadPassed && len(p.tally.Passing(s.Test)) > 0 {
		progress.diagnosis = nil
	}
}

// wantsDiagnosis must be called with the lock held.
func (p *packageHunt) wantsDiagnosis(s *tally.Suspect) bool {
	options := p.hunt.options
	if options.DiagnoseOnly != "" {
		_, name := p.suite.Identify(s.Test)
		return report.Within(name, options.DiagnoseOnly)
	}
	return options.Fixed == nil && !p.isKnown(s)
}

// similarityKeys are equal for suspects that fail on one line, in the same words or in the same runs.
// After each check that did not fit, fewer things count as similar.
func (p *packageHunt) similarityKeys(s *tally.Suspect) []string {
	f, mismatches := s.Samples[0].Failure, p.progress(s).mismatches
	if mismatches > 1 {
		return nil
	}
	keys := []string{fmt.Sprint("line", vary.TopLevel(s.Test), s.Key, f.At)}
	wording := report.DistinctWording(f.Says)
	switch {
	case f.Symptom != report.Failure:
		keys = append(keys, fmt.Sprint("stack", s.Key, f.At))
	case wording != "":
		keys = append(keys, "words "+wording)
	}
	if mismatches == 0 && s.Count() < len(p.tally.Runs) {
		keys = append(keys, fmt.Sprint("runs", s.Runs()))
	}
	return keys
}

// diagnoseCluster reports whether it ran anything. A diagnosis that was cut short is started again only with much more time.
func (p *packageHunt) diagnoseCluster(ctx context.Context, suspects []*tally.Suspect, limit time.Duration) bool {
	first := suspects[0]
	p.mu.Lock()
	progress := *p.progress(first)
	p.mu.Unlock()
	if progress.diagnosis != nil && (limit == 0 || limit < 2*progress.timeLimit) {
		return false
	}
	pkg, name := p.suite.Identify(first.Test)
	p.hunt.say("diagnosing %s %s", pkg, name)
	d := diagnose.Diagnose(ctx, p.caseOf(first, p.recording, limit))
	p.record(first, d, limit)

	// Many rows of one table are checked together: a run of their top-level test answers for all of them.
	const manyRows = 10
	rows := map[string]int{}
	for _, s := range suspects[1:] {
		rows[vary.TopLevel(s.Test)]++
	}
	shared := runner.Record(p.suite)
	if !p.suite.Abilities().SelectsTests {
		shared = p.recording
	}
	for _, s := range suspects[1:] {
		if ctx.Err() != nil {
			break
		}
		c := p.caseOf(s, shared, limit)
		c.Runner = shared.Reader()
		extended, fits := diagnose.Extend(ctx, c, d, rows[vary.TopLevel(s.Test)] > manyRows)
		if fits {
			p.record(s, extended, limit)
			continue
		}
		p.mu.Lock()
		p.progress(s).mismatches++
		p.mu.Unlock()
	}
	return true
}

// record keeps a diagnosis. If that discounts only some of the failures, the rest wait for one of their own.
func (p *packageHunt) record(s *tally.Suspect, d diagnose.Diagnosis, limit time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	progress := p.progress(s)
	progress.timeLimit, progress.hadPassed = limit, len(p.tally.Passing(s.Test)) > 0
	switch {
	case d.Induced != nil && s.Discount(d.Induced.In) > 0:
		progress.diagnosis, progress.induced = nil, d.Induced
		p.note(s.Test, d.Induced.Note)
	case d.Induced != nil: // the experiments made a failure of their own, which says nothing about those of the hunt
		progress.diagnosis = new(d.WithoutCause())
	case progress.diagnosis == nil || d.Cause != vary.UnknownCause || progress.diagnosis.Cause == vary.UnknownCause:
		progress.diagnosis = &d
	}
}

// discountConsequences stops counting what follows an induced failure in its process, such as a leak
// that a skipped clean-up leaves. A failure that came back without that test stands.
func (p *packageHunt) discountConsequences() {
	p.mu.Lock()
	defer p.mu.Unlock()
	earlierInduced := p.tally.EarlierInduced()
	for _, s := range p.tally.Suspects {
		// A leak is charged to the test that started the goroutine, whatever failed before it.
		if s.Count() > 0 && s.Samples[0].Failure.Symptom == report.Leak {
			continue
		}
		d, after := p.progress(s).diagnosis, ""
		discounted := s.Discount(func(o tally.Occurrence) bool {
			tests := earlierInduced(o)
			i := slices.IndexFunc(tests, func(test string) bool { return test != s.Test && (d == nil || !d.RecursWithout(test)) })
			if i >= 0 {
				_, after = p.suite.Identify(tests[i])
			}
			return i >= 0
		})
		if discounted > 0 {
			p.note(s.Test, "failed in the same process after "+after+", whose failure the hunt had caused; those runs do not count")
		}
	}
}

// failFast diagnoses new failures at once, and stops the hunt if one is real.
func (p *packageHunt) failFast(ctx context.Context, fresh []*tally.Suspect) {
	p.hunt.diagnosing.Lock()
	defer p.hunt.diagnosing.Unlock()
	ctx, cancel := p.hunt.limitDiagnosis(ctx)
	defer cancel()
	for _, s := range slices.DeleteFunc(fresh, p.mayBeExcused) {
		for ctx.Err() == nil && p.needsFirstDiagnosis(s) {
			p.diagnoseCluster(ctx, []*tally.Suspect{s}, timeLimit(ctx, 1))
		}
		p.discountConsequences()
		if p.counts(s) {
			p.hunt.stop()
			return
		}
	}
}

func (p *packageHunt) needsFirstDiagnosis(s *tally.Suspect) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.catchUp(s)
	return s.Count() > 0 && p.progress(s).diagnosis == nil && p.wantsDiagnosis(s)
}

func (p *packageHunt) counts(s *tally.Suspect) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return s.Count() > 0
}

func (h *hunter) stop() {
	h.stopRuns()
	h.mu.Lock()
	defer h.mu.Unlock()
	h.report.Stopped = true
}

// caseOf reads the recording only if every run has all the tests, and so can serve every suspect.
func (p *packageHunt) caseOf(s *tally.Suspect, recording *runner.Recording, limit time.Duration) diagnose.Case {
	p.mu.Lock()
	defer p.mu.Unlock()
	c := diagnose.Case{
		Runner: p.suite, Tree: p.info.Tree, Suspect: s.Snapshot(), Runs: len(p.tally.Runs), Passing: p.tally.Passing(s.Test),
		Order: p.order, SleepingRun: p.sleepingRun, Plan: p.plan, TimeLimit: limit, Clock: p.hunt.options.Clock,
	}
	c.Plan.Vary = c.Plan.Vary.Without(p.exemptSources(s.Test)...)
	if !p.suite.Abilities().SelectsTests {
		c.Runner = recording.Reader()
	}
	return c
}
