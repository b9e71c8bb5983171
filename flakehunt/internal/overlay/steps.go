package overlay

import (
	"slices"
	"strconv"
	"time"

	"github.com/snag/snag/flakehunt/internal/vary"
)

// StepKind says why a goroutine's turn ended.
type StepKind int

// The kinds of step, in the order of the constants in scheduler.hook.go.
const (
	Starts StepKind = iota // turn 0, which ends where the goroutine is started
	BeforeSync
	AfterSync
	ReadsClock // it is about to
	SetsTimer  // it is about to, which includes a sleep
	BeforeFileCall
	AfterFileCall
	GivesWay // it called Gosched, or computed for long
	Blocks
	Exits
	Crashes
)

// Line is a line of the user's code or of a dependency. It is zero if a stack had neither.
type Line struct {
	File   string
	Number int
}

// Step is the end of one turn of one goroutine. Its next turn goes on from there.
type Step struct {
	Test      string // that the goroutine descends from
	Goroutine vary.Goroutine
	Turn      int
	Kind      StepKind
	At        Line
	// Time is since the process began, and Timer the length of the timer that it sets.
	Time, Timer time.Duration
	// Reason is the runtime's word for why it blocks, such as "chan send".
	Reason string
}

// Next is the switch that pauses the goroutine at this step.
func (s Step) Next() vary.Switch { return vary.Switch{Goroutine: s.Goroutine, Turn: s.Turn + 1} }

// Departure is a switch away from the default order, with the step at which its goroutine stood.
type Departure struct {
	vary.Switch
	From Step
}

// Wait is a goroutine that was blocked when the process ended.
type Wait struct {
	Step
	// Holders have the lock that it waits for.
	Holders []Holder
}

// Holder is a goroutine that has a lock, and where it took it.
type Holder struct {
	Goroutine vary.Goroutine
	At        Line
}

// Leak is a goroutine that a test left blocked.
type Leak struct {
	Step
	Started Line
	// Stuck says that it is blocked forever in a lock or a send. Otherwise nothing can reach what it waits on.
	Stuck bool
}

// Unseeded is a set of things in a run that its seed does not decide.
type Unseeded int

// The members of the set, as in steps.hook.go.
const (
	BlockedInSystemCall Unseeded = 1 << iota
	WaitedForOutside
	ComputedForLong
	ReadFileTime
	JumpedPastIO // the clock jumped while a goroutine waited on a descriptor, or C code may have been at work
)

// Has reports whether the sets have a member in common.
func (u Unseeded) Has(members Unseeded) bool { return u&members != 0 }

// Interleaving is what the scheduler reported. Steps, Departures and Waits are there only if the run described its steps.
type Interleaving struct {
	Steps      []Step
	Departures []Departure
	Waits      []Wait
	Leaks      []Leak

	// Ended says that the rest was reported, which a killed process does not do.
	Ended bool
	// Hash covers which of the tests' goroutines took each step, and in what function.
	Hash      uint64
	StepCount int
	Unseeded  Unseeded
	// Began is the wall clock at which virtual time started, and Elapsed how much of that the tests took.
	Began   time.Time
	Elapsed time.Duration
}

// Limits on what one run keeps.
const maxSteps, maxBlocked = 200_000, 10_000

// stepFields counts a step record's fields, with its tag. Other records begin with the same.
const stepFields = 10

func (in *Interleaving) add(fields []string) {
	switch tag, extra := fields[0], len(fields)-stepFields; {
	case tag == "step" && extra == 0 && len(in.Steps) < maxSteps:
		in.Steps = append(in.Steps, parseStep(fields))
	case tag == "switch" && extra == 2 && len(in.Departures) < maxSteps:
		in.addDeparture(parseStep(fields), fields[stepFields:])
	case tag == "wait" && extra == 0 && len(in.Waits) < maxBlocked:
		in.Waits = append(in.Waits, Wait{Step: parseStep(fields)})
	case tag == "holder" && len(fields) == 5 && len(in.Waits) > 0 && len(in.Waits) < maxBlocked:
		wait := &in.Waits[len(in.Waits)-1]
		wait.Holders = append(wait.Holders, Holder{vary.Goroutine(number(fields[2])), parseLine(fields[3:])})
	case tag == "leak" && extra == 3 && len(in.Leaks) < maxBlocked:
		rest := fields[stepFields:]
		in.Leaks = append(in.Leaks, Leak{Step: parseStep(fields), Started: parseLine(rest), Stuck: rest[2] == "stuck"})
	case tag == "summary" && len(fields) == 7:
		in.Ended, in.Hash, in.StepCount = true, in.Hash*31+uint64(number(fields[2])), in.StepCount+int(number(fields[3]))
		in.Unseeded |= Unseeded(number(fields[4]))
		in.Began, in.Elapsed = time.Unix(0, number(fields[5])).UTC(), time.Duration(number(fields[6]))
	}
}

func (in *Interleaving) addDeparture(from Step, fields []string) {
	departure := Departure{Switch: from.Next(), From: from}
	departure.To, departure.Late = vary.Goroutine(number(fields[0])), time.Duration(number(fields[1]))
	if departure.Late > 0 {
		// A lateness that a timer ends early is reported again.
		i := slices.IndexFunc(in.Departures, func(d Departure) bool { return d.Late > 0 && d.From.Next() == from.Next() })
		if i >= 0 {
			in.Departures[i].Late = departure.Late
			return
		}
	}
	in.Departures = append(in.Departures, departure)
}

// Switches lists the departures as a schedule that repeats the run.
func (in *Interleaving) Switches() []vary.Switch {
	switches := make([]vary.Switch, len(in.Departures))
	for i, departure := range in.Departures {
		switches[i] = departure.Switch
	}
	return switches
}

func parseStep(fields []string) Step {
	return Step{
		Test: intern(fields[1]), Goroutine: vary.Goroutine(number(fields[2])), Turn: int(number(fields[3])), Kind: StepKind(number(fields[4])),
		At: parseLine(fields[5:]), Time: time.Duration(number(fields[7])), Timer: time.Duration(number(fields[8])), Reason: intern(fields[9]),
	}
}

func parseLine(fields []string) Line { return Line{intern(fields[0]), int(number(fields[1]))} }

// number is 0 for a field that the test's own output has garbled.
func number(field string) int64 {
	n, _ := strconv.ParseInt(field, 10, 64)
	return n
}
