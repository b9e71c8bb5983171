package time

import "unsafe"

//go:linkname fhHeir runtime.fhHeir
func fhHeir() (test unsafe.Pointer, id uint64)

//go:linkname fhInherit runtime.fhInherit
func fhInherit(test unsafe.Pointer, id uint64, firings *uint32)

// fhBequeath makes f's goroutine a descendant of the caller, as a go statement would.
func fhBequeath(f func()) func() {
	test, id := fhHeir()
	if id == 0 || f == nil {
		return f
	}
	firings := new(uint32)
	return func() {
		fhInherit(test, id, firings)
		f()
	}
}
