//go:build ignore

package time

import "unsafe"

//go:linkname fhTimerParent runtime.fhTimerParent
func fhTimerParent() (test unsafe.Pointer, id uint64, site uintptr)

//go:linkname fhOnTimerFuncStart runtime.fhOnTimerFuncStart
func fhOnTimerFuncStart(test unsafe.Pointer, id uint64, site uintptr, firings *uint32)

// fhWrapAfterFunc makes f's goroutine a descendant of the caller, as a go statement would.
func fhWrapAfterFunc(f func()) func() {
	test, id, site := fhTimerParent()
	if id == 0 || f == nil {
		return f
	}
	firings := new(uint32)
	return func() {
		fhOnTimerFuncStart(test, id, site, firings)
		f()
	}
}
