package vary

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"time"
)

// Goroutine identifies a goroutine by its test and the go statements that led to it. It is the same in every run.
type Goroutine uint32

func (g Goroutine) String() string { return fmt.Sprintf("%08x", uint32(g)) }

// Switch is a departure from the default order, in which a goroutine goes on
// until it blocks and the others follow as they became runnable.
type Switch struct {
	Goroutine Goroutine
	Turn      int // the goroutine's, from 1
	// Late, if set, is how much later that turn comes. Otherwise the goroutine is paused
	// until no other can run, and To, if set and runnable, goes first.
	Late time.Duration
	To   Goroutine
}

// MostSwitches is the longest schedule that fits into an environment variable.
const MostSwitches = 2000

func (s Switch) String() string {
	text := fmt.Sprintf("%v#%d", s.Goroutine, s.Turn)
	switch {
	case s.Late > 0:
		return text + "+" + formatDuration(s.Late)
	case s.To != 0:
		return text + ":" + s.To.String()
	}
	return text
}

var (
	switchForm = regexp.MustCompile(`^(?i)([0-9a-f]{8})#(\d+)(?::([0-9a-f]{8})|\+(.+))?$`)
	errSwitch  = errors.New("want none, or GOROUTINE#TURN with :GOROUTINE or +DURATION as flakehunt printed it, such as 5c1e07a3#2")
)

func parseForcedSwitch(text string) (Switch, error) {
	parts := switchForm.FindStringSubmatch(text)
	if parts == nil {
		return Switch{}, errSwitch
	}
	goroutine, _ := strconv.ParseUint(parts[1], 16, 32)
	to, _ := strconv.ParseUint(parts[3], 16, 32)
	turn, err := parseCount(parts[2])
	if err != nil {
		return Switch{}, errSwitch
	}
	s := Switch{Goroutine: Goroutine(goroutine), Turn: turn, To: Goroutine(to)}
	if parts[4] == "" {
		return s, nil
	}
	if s.Late, err = time.ParseDuration(parts[4]); err != nil || s.Late <= 0 {
		return Switch{}, errSwitch
	}
	return s, nil
}

// Interleaving is the value of the interleave source.
type Interleaving struct {
	// Seed decides which goroutine runs at each step, and the draws that have no seed of their own. 0 is off.
	Seed uint64
	// Late is the most lateness that the seed may add to one test.
	Late time.Duration
	// Forced follows Switches, and leaves the seed only the draws.
	Forced   bool
	Switches []Switch

	RealTime bool
	Leaks    Leaks
	// Describe is how many steps of each test the hooks report. It is not part of -with.
	Describe int
}

// Following returns the interleaving with exactly these switches.
func (in Interleaving) Following(switches ...Switch) Interleaving {
	in.Late, in.Forced, in.Switches = 0, true, switches
	return in
}

// Lateness is the most that the interleaving adds to a test.
func (in Interleaving) Lateness() time.Duration {
	late := in.Late
	for _, s := range in.Switches {
		late += s.Late
	}
	return late
}

// Hooks are the settings that give the interleaving.
func (in Interleaving) Hooks() []string {
	hooks := []string{fmt.Sprintf("interleave=%d late=%d forced=%d realtime=%d leaks=%d steps=%d",
		in.Seed, int64(in.Late), oneIf(in.Forced), oneIf(in.RealTime), oneIf(in.Leaks != NoLeaks), in.Describe)}
	// The hooks search the list. Switches at one turn apply in their given order.
	sorted := slices.SortedStableFunc(slices.Values(in.Switches), func(a, b Switch) int {
		return cmp.Or(cmp.Compare(a.Goroutine, b.Goroutine), cmp.Compare(a.Turn, b.Turn))
	})
	for _, s := range sorted {
		hooks = append(hooks, fmt.Sprintf("switch=%d:%d:%d:%d", uint32(s.Goroutine), s.Turn, uint32(s.To), int64(s.Late)))
	}
	return hooks
}

// Leaks says which of the goroutines that a test leaves blocked are failures.
type Leaks string

// The choices.
const (
	StuckLeaks Leaks = ""    // those blocked forever in a lock or a send
	AllLeaks   Leaks = "all" // also those that nothing can reach
	NoLeaks    Leaks = "off"
)
