//go:build ignore

package runtime

import "unsafe"

//go:linkname fhNamesPointers
var fhNamesPointers bool

var fhPointerNames *[1 << 16]fhWord

// fhPointerName points to the number that stands for an address in hashes, which is drawn when the address is
// first hashed. It is nil if the table has no room. Either answer holds for as long as the process runs.
//
//go:linkname fhPointerName
func fhPointerName(address uintptr) unsafe.Pointer {
	key := uint64(address)
	for i := uint64(0); i < fhProbes && key != 0; i++ {
		word := &fhPointerNames[(fhMix(key, 0)+i)%uint64(len(fhPointerNames))]
		if word.key.Load() != key && !word.key.CompareAndSwap(0, key) && word.key.Load() != key {
			continue
		}
		if word.value.Load() == 0 {
			word.value.CompareAndSwap(0, fhDrawOrStock(fhLayout)|1)
		}
		return unsafe.Pointer(&word.value)
	}
	return nil
}
