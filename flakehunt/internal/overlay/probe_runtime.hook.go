//go:build ignore

package runtime

import _ "unsafe" // for go:linkname

// fhDropsSpawnsOf is the number of the goroutine whose go statements do nothing.
var fhDropsSpawnsOf uint64

//go:linkname fhDropSpawnsOf
func fhDropSpawnsOf(goroutine uint64) { fhDropsSpawnsOf = goroutine }

// fhHeapObject finds the object that an address is in. Its size is 0 if there is none.
//
//go:linkname fhHeapObject
func fhHeapObject(address uintptr) (base, size uintptr, hasPointers bool) {
	span := spanOfHeap(address)
	if span == nil {
		return 0, 0, false
	}
	index := (address - span.base()) / span.elemsize
	if index >= uintptr(span.nelems) {
		return 0, 0, false
	}
	return span.base() + index*span.elemsize, span.elemsize, !span.spanclass.noscan()
}
