//go:build ignore

package runtime

// The scheduler runs where write barriers are not allowed, so these hold goroutines as guintptr.

import (
	"internal/goarch"
	"unsafe"
)

// fhQueued is a goroutine's place in the scheduler's lists and in one heap.
type fhQueued struct {
	links        [2]fhLinks // indexed by fhList.links
	queuedAtStep int64

	key       uint64
	heapIndex int

	droppedKey     uint64 // 0 until it drops to the lowest priority
	lateSince      int64
	wakesWithTimer bool // its lateness ends early if a timer fires first
}

type fhLinks struct {
	list           uintptr // the address of a global fhList
	previous, next guintptr
}

// A runnable goroutine is in one list of the default order, and in the list by age.
const (
	fhOrderLinks = iota
	fhAgeLinks
)

// fhList is a queue from which any goroutine can be removed.
type fhList struct {
	first, last guintptr
	links       int
}

func (l *fhList) pushBack(gp *g) {
	gp.fh.turns.links[l.links] = fhLinks{list: uintptr(unsafe.Pointer(l)), previous: l.last}
	if l.last == 0 {
		l.first.set(gp)
	} else {
		l.last.ptr().fh.turns.links[l.links].next.set(gp)
	}
	l.last.set(gp)
}

// moveToBack takes the goroutine from whichever list of the same sort holds it.
func (l *fhList) moveToBack(gp *g) {
	fhUnlink(gp, l.links)
	l.pushBack(gp)
}

func fhUnlink(gp *g, which int) {
	links := &gp.fh.turns.links[which]
	l := (*fhList)(unsafe.Pointer(links.list))
	if links.previous == 0 {
		l.first = links.next
	} else {
		links.previous.ptr().fh.turns.links[which].next = links.next
	}
	if links.next == 0 {
		l.last = links.previous
	} else {
		links.next.ptr().fh.turns.links[which].previous = links.previous
	}
}

// fhHeap is a binary heap with the lowest key first.
type fhHeap struct {
	slots          uintptr // from persistentalloc
	size, capacity int
}

func (h *fhHeap) slot(i int) *guintptr {
	return (*guintptr)(unsafe.Pointer(h.slots + uintptr(i)*goarch.PtrSize))
}

func (h *fhHeap) put(i int, gp *g) {
	h.slot(i).set(gp)
	gp.fh.turns.heapIndex = i
}

func (h *fhHeap) first() *g {
	if h.size == 0 {
		return nil
	}
	return h.slot(0).ptr()
}

func (h *fhHeap) push(gp *g) {
	if h.size == h.capacity {
		h.capacity = max(256, 2*h.capacity)
		grown := persistentalloc(uintptr(h.capacity)*goarch.PtrSize, goarch.PtrSize, &memstats.other_sys)
		memmove(grown, unsafe.Pointer(h.slots), uintptr(h.size)*goarch.PtrSize)
		h.slots = uintptr(grown)
	}
	h.size++
	h.sift(h.size-1, gp)
}

func (h *fhHeap) remove(gp *g) {
	h.size--
	last := h.slot(h.size).ptr()
	if last != gp {
		h.sift(gp.fh.turns.heapIndex, last)
	}
}

// sift puts gp where it belongs, starting from the free slot i.
func (h *fhHeap) sift(i int, gp *g) {
	for i > 0 && fhKeyIsLower(gp, h.slot((i-1)/2).ptr()) {
		h.put(i, h.slot((i-1)/2).ptr())
		i = (i - 1) / 2
	}
	for child := 2*i + 1; child < h.size; child = 2*i + 1 {
		if child+1 < h.size && fhKeyIsLower(h.slot(child+1).ptr(), h.slot(child).ptr()) {
			child++
		}
		if !fhKeyIsLower(h.slot(child).ptr(), gp) {
			break
		}
		h.put(i, h.slot(child).ptr())
		i = child
	}
	h.put(i, gp)
}

func fhKeyIsLower(a, b *g) bool {
	if a.fh.turns.key != b.fh.turns.key {
		return a.fh.turns.key < b.fh.turns.key
	}
	return a.fh.id < b.fh.id
}
