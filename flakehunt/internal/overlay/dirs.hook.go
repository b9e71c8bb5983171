//go:build ignore

package os

import (
	"internal/bytealg"
	"slices"
	_ "unsafe" // for go:linkname
)

//go:linkname fhDirOrder runtime.fhDirOrder
func fhDirOrder() uint64

//go:linkname fhDirRank runtime.fhDirRank
func fhDirRank(seed uint64, name string) uint64

// fhReorder orders a listing by its names alone, so that a directory is listed in the same way each time.
func fhReorder[E any](entries []E, name func(E) string) {
	if len(entries) < 2 {
		return
	}
	const unchanged, sorted, reversed = 0, 1, 2
	order := fhDirOrder()
	if order == unchanged {
		return
	}
	slices.SortFunc(entries, func(a, b E) int {
		switch {
		case order == sorted:
			return bytealg.CompareString(name(a), name(b))
		case order == reversed:
			return bytealg.CompareString(name(b), name(a))
		case fhDirRank(order, name(a)) < fhDirRank(order, name(b)):
			return -1
		}
		return 1
	})
}
