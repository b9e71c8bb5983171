//go:build ignore

package testing

// A package variable's state is all the memory that it reaches. That is followed without types, so
// closures and unexported fields count too: any word that points into an object is taken for a pointer.

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strings"
	"unsafe"
)

//go:linkname fhHeapObject runtime.fhHeapObject
func fhHeapObject(address uintptr) (base, size uintptr, hasPointers bool)

type fhObject struct {
	base, size  uintptr
	hasPointers bool
	saved       []byte
}

//go:nocheckptr
func (o fhObject) memory() []byte { return unsafe.Slice((*byte)(unsafe.Pointer(o.base)), o.size) }

//go:norace
func (o fhObject) read() []byte {
	memory, read := o.memory(), make([]byte, o.size)
	for i := range read {
		read[i] = memory[i]
	}
	return read
}

func (o fhObject) changed() bool { return !bytes.Equal(o.saved, o.read()) }

func (o fhObject) restore() {
	if o.changed() {
		copy(o.memory(), o.saved)
	}
}

//go:nocheckptr
//go:norace
func (o fhObject) words() (words []uintptr) {
	const size = unsafe.Sizeof(uintptr(0))
	for at := (o.base + size - 1) &^ (size - 1); o.hasPointers && at+size <= o.base+o.size; at += size {
		words = append(words, *(*uintptr)(unsafe.Pointer(at)))
	}
	return words
}

// fhSegment is a variable or, without a name, a stretch of the values that the compiler laid out for initialisers.
type fhSegment struct {
	fhObject
	name string
	rank int
}

// fhReadSegments reads the file of probe.WriteSymbols, whose addresses are relative to fhProbe's.
func fhReadSegments(path string) (segments []fhSegment) {
	text, _ := os.ReadFile(path)
	for _, line := range strings.Split(string(text), "\n") {
		var s fhSegment
		var offset int64
		fields, _ := fmt.Sscan(line, &offset, &s.size, &s.hasPointers, &s.rank, &s.name)
		if fields >= 4 {
			s.base = uintptr(unsafe.Pointer(&fhProbe)) + uintptr(offset)
			segments = append(segments, s)
		}
	}
	return segments
}

type fhWalk struct {
	segments []fhSegment
	starts   []uintptr // the addresses that the segments point to, which divide the unnamed ones
	claimed  map[uintptr]bool
	objects  map[string][]fhObject
	bytes    uintptr
}

// fhSaveVariables gives an object that several variables reach to one that points to it
// directly, or else to the one of the lowest rank.
func fhSaveVariables(symbols string) map[string][]fhObject {
	const ranks = 3
	w := fhWalk{segments: fhReadSegments(symbols), claimed: map[uintptr]bool{}, objects: map[string][]fhObject{}}
	for _, s := range w.segments {
		w.starts = append(w.starts, s.words()...)
	}
	slices.Sort(w.starts)
	type reach struct {
		variable string
		object   fhObject
	}
	var queues [ranks][]reach
	for rank := range ranks {
		for _, s := range w.segments {
			if s.name == "" || s.rank != rank {
				continue
			}
			w.claim(s.name, s.fhObject)
			for _, object := range w.claimTargets(s.name, s.fhObject) {
				queues[rank] = append(queues[rank], reach{s.name, object})
			}
		}
	}
	for _, queue := range queues {
		for ; len(queue) > 0; queue = queue[1:] {
			for _, object := range w.claimTargets(queue[0].variable, queue[0].object) {
				queue = append(queue, reach{queue[0].variable, object})
			}
		}
	}
	w.divideTinyBlocks()
	return w.objects
}

// fhTinyBlock is the size of the blocks into which the allocator packs unrelated small values without pointers.
const fhTinyBlock = 16

// divideTinyBlocks ends each value in such a block where the next one starts.
func (w *fhWalk) divideTinyBlocks() {
	for _, objects := range w.objects {
		for i := range objects {
			object := &objects[i]
			for size := uintptr(1); size < object.size && object.size <= fhTinyBlock; size++ {
				if w.claimed[object.base+size] {
					object.size, object.saved = size, object.saved[:size]
				}
			}
		}
	}
}

func (w *fhWalk) claimTargets(variable string, from fhObject) (claimed []fhObject) {
	for _, word := range from.words() {
		object := w.objectAt(word)
		if w.claim(variable, object) {
			claimed = append(claimed, object)
		}
	}
	return claimed
}

func (w *fhWalk) claim(variable string, object fhObject) bool {
	const mostBytes, largest = 256 << 20, 16 << 20
	if object.size == 0 || object.size > largest || w.claimed[object.base] || w.bytes > mostBytes {
		return false
	}
	object.saved = object.read()
	w.claimed[object.base], w.objects[variable], w.bytes = true, append(w.objects[variable], object), w.bytes+object.size
	return true
}

func (w *fhWalk) objectAt(address uintptr) fhObject {
	i, found := slices.BinarySearchFunc(w.segments, address, func(s fhSegment, address uintptr) int {
		switch {
		case s.base+s.size <= address:
			return -1
		case s.base > address:
			return 1
		}
		return 0
	})
	if !found {
		base, size, hasPointers := fhHeapObject(address)
		if size == fhTinyBlock && !hasPointers {
			return fhObject{base: address, size: base + size - address}
		}
		return fhObject{base: base, size: size, hasPointers: hasPointers}
	}
	s := w.segments[i]
	if s.name != "" {
		return fhObject{}
	}
	end := s.base + s.size
	next, _ := slices.BinarySearch(w.starts, address+1)
	if next < len(w.starts) {
		end = min(end, w.starts[next])
	}
	return fhObject{base: address, size: end - address, hasPointers: s.hasPointers}
}
