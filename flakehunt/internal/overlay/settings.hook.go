//go:build ignore

package runtime

// The hooks run inside map, channel and lock operations, at times on behalf of
// the collector. So they never allocate from the heap: their state lives in
// persistentalloc memory, which also keeps them out of allocation counts.

// Kinds of site, in the order of kinds in vary/site.go.
const (
	fhRange = iota
	fhLayout
	fhSelect
	fhRand
	fhClockRead
	fhZoneRead
	fhProcsRead
	fhGo
	fhTimer
	fhBefore
	fhAfter
	fhKinds
)

const fhVariable = "FLAKEHUNT_CONTROL"

// fh holds the settings, which are fixed before any goroutine starts.
var fh struct {
	on, trace, shared bool
	clockEach         bool // every test has a clock of its own
	seeds             [fhRand + 1]uint64
	clock             int64 // Unix nanoseconds; 0 leaves the clock alone
	stepRead, stepBy  int64
	delays            []fhDelay
	memory            uint64 // bytes; 0 is no cap
	goroot            string

	// In a split, only the chosen sites of one kind get their setting; the rest get other.
	split  int
	other  uint64
	chosen []uint32
}

func fhCut(s string, sep byte) (before, after string) {
	for i := range len(s) {
		if s[i] == sep {
			return s[:i], s[i+1:]
		}
	}
	return s, ""
}

func fhHasPrefix(s, prefix string) bool { return len(s) >= len(prefix) && s[:len(prefix)] == prefix }

func fhContains(s, part string) bool {
	for ; len(s) >= len(part); s = s[1:] {
		if fhHasPrefix(s, part) {
			return true
		}
	}
	return false
}

// fhInit reads the settings, "key=n:n key=n", and hides them so that child processes run uncontrolled.
func fhInit() {
	text := gogetenv(fhVariable)
	if text == "" {
		return
	}
	for i, entry := range envs {
		if fhHasPrefix(entry, fhVariable+"=") {
			envs = append(envs[:i], envs[i+1:]...)
			break
		}
	}
	fh.split = fhKinds
	for text != "" {
		var item string
		item, text = fhCut(text, ' ')
		key, values := fhCut(item, '=')
		var n [4]uint64
		for i := range n {
			var digits string
			digits, values = fhCut(values, ':')
			for j := range len(digits) {
				n[i] = n[i]*10 + uint64(digits[j]-'0')
			}
		}
		fhSet(key, n)
	}
	_, file, _, _ := Caller(0)
	fh.goroot = file[:len(file)-len("runtime/flakehunt_settings.go")]
	fhFrames, fhWords = fhNew[[1 << 16]fhFrame](), fhNew[[1 << 18]fhWord]()
	if fhInterleaving {
		fhSeedOtherDraws()
		fhStartVirtualTime()
	}
	fhStartClock()
	fh.on = true
}

func fhSet(key string, n [4]uint64) {
	switch key {
	case "trace":
		fh.trace = n[0] != 0
	case "map":
		fh.seeds[fhRange], fh.seeds[fhLayout] = n[0], n[0]
	case "select":
		fh.seeds[fhSelect] = n[0]
	case "rand":
		fh.seeds[fhRand] = n[0]
	case "shared":
		fh.shared = n[0] != 0
	case "clock":
		fh.clock, fh.stepRead, fh.stepBy, fh.clockEach = int64(n[0]), int64(n[1]), int64(n[2]), n[3] != 0
	case "delay":
		fh.delays = append(fh.delays, fhDelay{test: uint32(n[0]), site: uint32(n[1]), hit: int64(n[2]), by: int64(n[3])})
	case "memory":
		fh.memory = n[0] << 20
	case "split":
		fh.split, fh.other = int(n[0]), n[1]
	case "site":
		fh.chosen = append(fh.chosen, uint32(n[0]))
	case "interleave":
		fhInterleaving, fhOrder.seed = true, n[0]
	case "forced":
		fhOrder.forced = n[0] != 0
	case "switch":
		fhOrder.switches = append(fhOrder.switches, fhSwitch{goroutine: uint32(n[0]), turn: uint32(n[1]), to: uint32(n[2]), late: int64(n[3])})
	case "late":
		fhOrder.mostLate = int64(n[0])
	case "realtime":
		fhTime.real = n[0] != 0
	case "leaks":
		fhDrain.wanted = n[0] != 0
	case "steps":
		fhSteps.limit = int(n[0])
	case "report":
		fhRepetition.reported = true
	case "repeat":
		fhRepetition.reported, fhRepetition.repeats, fhRepetition.timeLimit, fhRepetition.anyLeftoverEnds = true, true, int64(n[0]), n[1] != 0
	case "next":
		fhRepetition.further = append(fhRepetition.further, fhRepetitionSeed{seed: n[0], late: int64(n[1])})
	default:
		fhSetMachine(key, n)
	}
}

// fhSeedOtherDraws gives the interleaving's seed to the draws that have none, or a run could not be repeated.
func fhSeedOtherDraws() {
	for kind, seed := range fh.seeds {
		if seed == 0 {
			fh.seeds[kind] = fhOrder.seed
		}
	}
}
