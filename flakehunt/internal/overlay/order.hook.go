//go:build ignore

package runtime

// Who gets the next turn. In the default order a goroutine goes on until it blocks, and the others
// follow as they became runnable. A run departs from that either by its seed or by a list of forced
// switches. A seeded run can record each departure, and that list then repeats the run.

import "internal/runtime/sys"

// fhSwitch is a forced switch at one turn of one goroutine.
type fhSwitch struct {
	goroutine, turn uint32
	to              uint32 // runs instead; 0 is the next in the default order
	late            int64  // if not 0, the turn comes this much later and to is unused
	used            bool
}

// How a seed orders goroutines.
const (
	fhUniform       = iota // every runnable goroutine is as likely
	fhPCT                  // fixed priorities, and a goroutine drops to the lowest at random turns
	fhRedraw               // a new priority after each of its turns
	fhPCTByFunction        // as fhPCT, but it drops in random functions, so rare code is tried as often as hot code
	fhStrategies
)

const (
	// A goroutine that has waited this many steps runs next, or a spinning one could starve it.
	fhLongestWait = 2000
	// Keys from here up belong to goroutines that dropped to the lowest priority, in that order.
	fhDroppedKeys = 1 << 62
	// fhFirstEvenStartSeed is vary.FirstEvenStartSeed.
	fhFirstEvenStartSeed = 1_000_000_000
	fhStarterKey         = 0
)

var fhOrder struct {
	seed     uint64
	forced   bool       // follow switches, not the seed
	switches []fhSwitch // sorted by goroutine and turn
	mostLate int64      // what the seed may add to each test

	// The default order is yielded, then woken, then paused.
	yielded, woken, paused fhList
	byAge                  fhList // the same goroutines, in the order in which they became runnable
	byKey                  fhHeap // the same again, in a seeded run
	late                   fhHeap // keyed by when they become runnable

	lastUniformKey uint64
	drops          uint64
	lastRescueStep int64
}

// fhShortID is how switches and records name a goroutine.
func fhShortID(gp *g) uint32 { return uint32(gp.fh.id>>32) | 1 }

// fhTurnDraw depends on no other goroutine, so a seed means the same for a test alone as among others.
func fhTurnDraw(gp *g, purpose uint64) uint64 {
	return fhMix(fhMix(fhOrder.seed, gp.fh.id), uint64(gp.fh.turns.count)<<2|purpose)
}

// fhRunChoice is one of the seed's choices for the whole run.
func fhRunChoice(purpose, choices uint64) uint64 { return fhMix(fhOrder.seed, purpose) % choices }

// fhEnqueue lines a runnable goroutine up for its next turn.
func fhEnqueue(gp *g) {
	turns := &gp.fh.turns
	late := fhLatenessOfTurn(gp)
	switch {
	case late > 0:
		turns.lateSince = fhNanotime()
		turns.key = uint64(turns.lateSince + late)
		fhOrder.late.push(gp)
		fhLatestWake.Store(max(fhLatestWake.Load(), int64(turns.key)))
		fhRecordSwitch(gp, nil, late)
	case turns.stop.kind == fhGivesWay:
		fhMakeReady(gp, &fhOrder.paused)
	case turns.stop.kind == fhBlocks || turns.stop.kind == fhStarts || turns.stop.kind == fhExits:
		fhMakeReady(gp, &fhOrder.woken)
	default:
		fhMakeReady(gp, &fhOrder.yielded)
	}
}

func fhMakeReady(gp *g, list *fhList) {
	list.pushBack(gp)
	fhOrder.byAge.pushBack(gp)
	gp.fh.turns.queuedAtStep = fhScheduler.steps
	if !fhOrder.forced {
		gp.fh.turns.key = fhSeededKey(gp)
		fhOrder.byKey.push(gp)
	}
}

// fhSeededKey is the goroutine's priority for its next turn. The lowest key runs first.
func fhSeededKey(gp *g) uint64 {
	turns, draw := &gp.fh.turns, fhTurnDraw(gp, 0)
	if fhGoesOnStarting(turns) {
		return fhStarterKey
	}
	strategy := fhRunChoice(0, fhStrategies)
	drops := turns.stop.kind == fhGivesWay
	switch strategy {
	case fhPCT:
		// A test's length is not known, so seeds differ in how often priorities change.
		drops = drops || draw%(4<<fhRunChoice(1, 8)) == 0
	case fhPCTByFunction:
		drops = drops || fhRunChoice(turns.stop.names+uint64(turns.stop.kind), 6) == 0 && draw%2 == 0
	default:
		turns.droppedKey = 0
	}
	if drops {
		fhDrop(gp)
	}
	switch {
	case turns.droppedKey != 0:
		return turns.droppedKey
	case strategy == fhUniform:
		// The first of several exponential waits to end is a uniform choice, however long each has run.
		return fhOrder.lastUniformKey + fhExponential(draw)
	case strategy == fhRedraw:
		return draw % fhDroppedKeys
	}
	return fhMix(fhOrder.seed, gp.fh.id) % fhDroppedKeys
}

// fhGoesOnStarting reports a goroutine that has started others, and that the seed lets go on until it waits.
func fhGoesOnStarting(turns *fhTurns) bool {
	if turns.stop.kind == fhBlocks || turns.stop.kind == fhGivesWay {
		turns.startedOthers = false
	}
	return turns.startedOthers && fhOrder.seed >= fhFirstEvenStartSeed
}

func fhDrop(gp *g) {
	fhOrder.drops++
	gp.fh.turns.droppedKey = fhDroppedKeys + fhOrder.drops
}

// fhExponential is -log2(draw / 2^64) with 16 bits of fraction, linear between powers of two.
func fhExponential(draw uint64) uint64 {
	zeros := sys.LeadingZeros64(draw | 1)
	return uint64(zeros)<<16 | ^(draw<<zeros)>>47&0xffff
}

// fhLatenessOfTurn is how long a runnable goroutine is kept from its next turn, in nanoseconds.
func fhLatenessOfTurn(gp *g) int64 {
	turns, test := &gp.fh.turns, gp.fh.test
	turns.wakesWithTimer = false
	if fhOrder.forced {
		forced := fhTakeSwitch(gp, true)
		if forced == nil {
			return 0
		}
		return forced.late
	}
	// A test that the schedule source delays has had its share.
	if test == nil || test.madeLate >= fhOrder.mostLate || len(test.delays) > 0 || turns.stop.pc == 0 || fhInBubble(gp) || fhDrain.began {
		return 0
	}
	draw := fhTurnDraw(gp, 1)
	if draw%fhTurnsPerLateOne(turns.stop.kind) != 0 {
		return 0
	}
	late := fhOrder.mostLate - test.madeLate
	if (draw>>32)%4 == 0 {
		late = min(late, fhOrder.mostLate/2)
	}
	test.madeLate += late
	turns.wakesWithTimer = fhStartsMeetTimers() || (draw>>40)%4 == 0
	return late
}

// fhStartsMeetTimers reports a run that looks only for goroutines which start just as a timer fires.
func fhStartsMeetTimers() bool { return fhRunChoice(4, 3) == 0 }

// fhTurnsPerLateOne says how rare lateness is. Seeds differ in that, since a test's length is not known.
func fhTurnsPerLateOne(kind int) uint64 {
	const never = 1 << 30
	switch {
	case kind == fhStarts:
		return 1 << fhRunChoice(2, 3)
	case fhStartsMeetTimers():
		return never
	case kind == fhBeforeSync || kind == fhAfterSync:
		// These are many, and lateness mostly matters at starts, wake-ups and clocks.
		return 8 << (fhRunChoice(2, 5) + 6*fhRunChoice(3, 2))
	}
	return 2 << fhRunChoice(2, 5)
}

// fhTakeSwitch returns the first unused switch of one sort for the goroutine's next turn, and uses it up.
func fhTakeSwitch(gp *g, late bool) *fhSwitch {
	switches, id, turn := fhOrder.switches, fhShortID(gp), gp.fh.turns.count+1
	low, high := 0, len(switches)
	for low < high {
		middle := (low + high) / 2
		if switches[middle].goroutine < id || switches[middle].goroutine == id && switches[middle].turn < turn {
			low = middle + 1
		} else {
			high = middle
		}
	}
	for ; low < len(switches) && switches[low].goroutine == id && switches[low].turn == turn; low++ {
		forced := &switches[low]
		if !forced.used && (forced.late != 0) == late {
			forced.used = true
			return forced
		}
	}
	return nil
}

// fhDefaultNext is the next goroutine in the default order. It is starving if it has waited too long.
func fhDefaultNext() (gp *g, starving bool) {
	oldest := fhOrder.byAge.first.ptr()
	switch {
	case oldest != nil && fhScheduler.steps-max(oldest.fh.turns.queuedAtStep, fhOrder.lastRescueStep) > fhLongestWait:
		fhOrder.lastRescueStep = fhScheduler.steps
		return oldest, true
	case fhOrder.yielded.first != 0:
		return fhOrder.yielded.first.ptr(), false
	case fhOrder.woken.first != 0:
		return fhOrder.woken.first.ptr(), false
	}
	return fhOrder.paused.first.ptr(), false
}

// fhChooseNext begins the next turn, if any goroutine is runnable.
func fhChooseNext() {
	var chosen *g
	for chosen == nil {
		next, starving := fhDefaultNext()
		if next == nil {
			return
		}
		chosen = fhInsteadOf(next, starving)
		if chosen != next {
			fhRecordSwitch(next, chosen, 0)
			fhOrder.paused.moveToBack(next)
		}
	}
	fhUnlink(chosen, fhOrderLinks)
	fhUnlink(chosen, fhAgeLinks)
	if !fhOrder.forced {
		fhOrder.byKey.remove(chosen)
		if chosen.fh.turns.key != fhStarterKey && chosen.fh.turns.key < fhDroppedKeys {
			fhOrder.lastUniformKey = chosen.fh.turns.key
		}
	}
	if fhOrder.yielded.first != 0 {
		fhOrder.paused.moveToBack(fhOrder.yielded.first.ptr())
	}
	fhBeginTurn(chosen)
}

// fhInsteadOf returns who runs when the default order says next. nil means whoever follows next in that order.
func fhInsteadOf(next *g, starving bool) *g {
	if fhOrder.forced {
		forced := fhTakeSwitch(next, false)
		if forced == nil {
			return next
		}
		return fhFindRunnable(forced.to)
	}
	first := fhOrder.byKey.first()
	if !starving {
		return first
	}
	if first != next {
		fhOrder.byKey.remove(first)
		fhDrop(first)
		first.fh.turns.key = first.fh.turns.droppedKey
		fhOrder.byKey.push(first)
	}
	return next
}

func fhFindRunnable(id uint32) *g {
	for gp := fhOrder.byAge.first.ptr(); gp != nil && id != 0; gp = gp.fh.turns.links[fhAgeLinks].next.ptr() {
		if fhShortID(gp) == id {
			return gp
		}
	}
	return nil
}

func fhAnyRunnable() bool { return fhOrder.byAge.first != 0 }
