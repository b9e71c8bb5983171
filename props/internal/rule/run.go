package rule

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/snag/snag/props/internal/edits"
	"github.com/snag/snag/props/scenario"
	"github.com/snag/snag/props/target"
)

// A Bench plays scenarios on one session of a target. It serves one goroutine.
type Bench struct {
	Capabilities target.Capabilities
	Session      target.Session
	// Reference starts the reference implementation.
	Reference func(scenario.Setup) (target.Player, error)
	// Admits refuses a scenario that the target must not be sent.
	Admits func(scenario.Scenario) error
	// Answers refuses a reply that does not answer its step, so that rules need not.
	Answers func(scenario.Step, target.Reply) error

	current *Run // the run whose end the session is at, if any
	spare   part
}

// A Run is a scenario and what a target answered.
type Run struct {
	Scenario scenario.Scenario
	// Replies has one entry for each step, unless Err is set. Once a cluster is large,
	// they lack its lists, which are then in Edits. Reply and AllReplies put them back.
	Replies      []target.Reply
	Edits        *edits.Log
	Capabilities target.Capabilities
	// Err is why the run stopped early. Rules never see such a run.
	Err error
	// FailedStep is the step that got Err; -1 is the setup.
	FailedStep int
	// Broken is the first replay that stopped early, for a reason other than being unsupported.
	Broken *Run

	bench     *Bench
	origin    *Run
	reference *Run
	editor    edits.Editor // the target, once it answers with edits
	shared    map[reflect.Type]any
}

// Play plays a scenario from its start.
func (b *Bench) Play(s scenario.Scenario) *Run {
	run := &Run{Scenario: s, Replies: make([]target.Reply, 0, len(s.Steps)), Capabilities: b.Capabilities, FailedStep: -1, bench: b}
	run.origin = run
	run.start()
	return run
}

// start starts the target afresh, and plays the run's steps.
func (r *Run) start() {
	session := r.bench.Session
	r.bench.current = r
	if remote, ok := session.(interface{ Foresee([]scenario.Step) }); ok {
		remote.Foresee(r.Scenario.Steps) // so that it need not wait for each reply before the next request
	}
	r.guarded(func() error {
		if err := session.Start(r.Scenario.Setup); err != nil {
			return err
		}
		return r.playRest()
	})
}

// Confirm ends a finished run. It fails the last step if a target in another process has
// said more than it was asked, since its replies may then belong to other steps.
func (r *Run) Confirm() {
	if remote, ok := r.bench.Session.(interface{ Confirm(scenario.Setup) error }); ok && r.Err == nil {
		r.Err = remote.Confirm(r.Scenario.Setup)
		r.bench.current = nil // confirming starts the target afresh
	}
}

func (r *Run) playRest() error {
	for len(r.Replies) < len(r.Scenario.Steps) {
		r.FailedStep = len(r.Replies)
		step := r.Scenario.Steps[r.FailedStep]
		step.Want = scenario.Want{}
		reply, err := r.do(&step)
		if err != nil {
			return err
		}
		if r.bench.Answers != nil {
			if err := r.bench.Answers(step, r.Edits.Latest(reply)); err != nil {
				return &target.Failure{Kind: target.Malformed, Detail: err.Error()}
			}
		}
		r.Replies = append(r.Replies, reply)
	}
	return nil
}

// guarded turns a panic of a target in this process into a crash.
func (r *Run) guarded(play func() error) {
	defer func() {
		value := recover()
		if value != nil {
			r.Err = Panicked(value)
		}
	}()
	r.Err = play()
}

// Panicked describes a recovered panic, with the frames between it and the harness.
func Panicked(value any) *target.Failure {
	_, stack, _ := strings.Cut(string(debug.Stack()), "\npanic(")
	var frames []string
	for line := range strings.Lines(stack) {
		if strings.HasPrefix(line, packageOf[Run]()+".") || strings.HasPrefix(line, packageOf[target.Target]()+".") {
			break
		}
		if place, ok := strings.CutPrefix(line, "\t"); ok && !strings.Contains(place, "/src/runtime/") && len(frames) < 8 {
			place, _, _ = strings.Cut(strings.TrimSpace(place), " +0x")
			frames = append(frames, "\nat "+place)
		}
	}
	return &target.Failure{Kind: target.Crash, Detail: fmt.Sprint("panic: ", value, strings.Join(frames, ""))}
}

func packageOf[T any]() string { return reflect.TypeFor[T]().PkgPath() }

// Replay plays another scenario on the same target. It returns nil if the
// target does not take it or fails on it, and the rule then returns nil too:
// the failure is reported without its help.
func (r *Run) Replay(s scenario.Scenario) *Run {
	if r.origin.Broken != nil || r.bench.Admits(s) != nil {
		return nil
	}
	s.Steps = slices.Clip(s.Steps) // Extend must not write into the caller's array
	replay := r.bench.Play(s)
	replay.origin = r.origin
	if !replay.finished() {
		return nil
	}
	return replay
}

// Continue returns a copy of the run for Extend. It replays the scenario only if the
// target has played another since. A nil result means what it does for Replay.
func (r *Run) Continue() *Run {
	if r.bench.current != r {
		return r.Replay(r.Scenario)
	}
	continued := &Run{Scenario: r.Scenario, Edits: r.Edits.Fork(), Capabilities: r.Capabilities, bench: r.bench, origin: r.origin, editor: r.editor}
	const usualExtension = 24
	continued.Replies = append(make([]target.Reply, 0, len(r.Replies)+usualExtension), r.Replies...)
	continued.Scenario.Steps = append(make([]scenario.Step, 0, len(r.Replies)+usualExtension), r.Scenario.Steps...)
	r.bench.current = continued
	return continued
}

// AnsweredPart returns a run that stopped early as a finished run of the steps that were answered.
func (r *Run) AnsweredPart() *Run {
	part := &Run{Scenario: r.Scenario, Replies: r.Replies, Edits: r.Edits, Capabilities: r.Capabilities, FailedStep: -1, bench: r.bench}
	part.Scenario.Steps, part.origin = part.Scenario.Steps[:len(r.Replies)], part
	return part
}

// Extend plays one more step of the run that Replay or Continue last returned, for rules
// that choose steps by the answers so far. False means what a nil Replay does.
// The lists of a large cluster are good only until the next step; see Keep.
func (r *Run) Extend(step scenario.Step) (target.Reply, bool) {
	if r.Err != nil {
		return target.Reply{}, false
	}
	r.Scenario.Steps = append(r.Scenario.Steps, step)
	r.guarded(r.playRest)
	if !r.finished() {
		return target.Reply{}, false
	}
	return r.Edits.Latest(r.Replies[len(r.Replies)-1]), true
}

func (r *Run) finished() bool {
	if r.Err != nil && !errors.Is(r.Err, errors.ErrUnsupported) && r.origin.Broken == nil {
		r.origin.Broken = r
	}
	return r.Err == nil
}

// Reference returns the same scenario as the reference answers it.
func (r *Run) Reference() *Run {
	if r.reference == nil {
		r.reference = PlayLocally(r.Scenario, r.bench.Reference)
	}
	return r.reference
}

// Expect gives the reference's replies, which spares Reference from playing the scenario.
func (r *Run) Expect(replies []target.Reply) {
	r.reference = &Run{Scenario: r.Scenario, Replies: replies}
}

// PlayLocally plays a scenario on an implementation in this process.
func PlayLocally(s scenario.Scenario, start func(scenario.Setup) (target.Player, error)) *Run {
	session, _ := target.New(target.Capabilities{}, start).Open(context.Background()) // local, so it cannot fail
	bench := &Bench{Session: session, Reference: start, Admits: func(scenario.Scenario) error { return nil }}
	return bench.Play(s)
}

// On returns a copy of the run whose replays go to another bench of the same target.
func (r *Run) On(bench *Bench) *Run {
	moved := *r
	moved.bench, moved.origin, moved.Broken, moved.shared = bench, &moved, nil, nil
	return &moved
}

// Shared returns build(run), computing it once for each run and result type,
// so that several rules can read one digest of the replies.
func Shared[T any](run *Run, build func(*Run) T) T {
	key := reflect.TypeFor[T]()
	if known, ok := run.shared[key]; ok {
		return known.(T)
	}
	value := build(run)
	if run.shared == nil {
		run.shared = map[reflect.Type]any{}
	}
	run.shared[key] = value
	return value
}
