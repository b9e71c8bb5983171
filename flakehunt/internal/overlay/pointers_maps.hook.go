//go:build ignore

package maps

import (
	"internal/abi"
	"unsafe"
)

//go:linkname fhNamesPointers runtime.fhNamesPointers
var fhNamesPointers bool

//go:linkname fhPointerName runtime.fhPointerName
func fhPointerName(address uintptr) unsafe.Pointer

//go:linkname fhNoteUse runtime.fhNoteUse
func fhNoteUse(what, name string)

type fhHasher = func(key unsafe.Pointer, seed uintptr) uintptr

func fhHashKey(keyType *abi.Type, hash fhHasher, key unsafe.Pointer, seed uintptr) uintptr {
	if fhNamesPointers && keyType.Kind() == abi.Pointer {
		name := fhPointerName(*(*uintptr)(key))
		if name != nil {
			key = name
		}
	}
	return hash(key, seed)
}

func fhHashWord(keyType *abi.Type, hash fhHasher, key uint64, seed uintptr) uintptr {
	return fhHashKey(keyType, hash, abi.NoEscape(unsafe.Pointer(&key)), seed)
}

// fhOnIterate ignores small maps, whose order does not depend on the keys' hashes.
func fhOnIterate(keyType *abi.Type, large bool) {
	if large && keyType.Kind() == abi.Pointer {
		fhNoteUse("pointer-keys", "")
	}
}
