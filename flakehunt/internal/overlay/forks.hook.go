//go:build ignore

package runtime

// A child holds its parent's descriptors from fork to exec, and Linux refuses to run a program that is open
// for writing. These hooks only lengthen both spans, so code that keeps them apart still passes.

import (
	"internal/runtime/atomic"
	_ "unsafe" // for go:linkname
)

// fhProgramIsOpen is cleared by the next child, which shares this memory until its exec.
//
//go:linkname fhProgramIsOpen
var fhProgramIsOpen uint32

//go:linkname fhOnProgramOpened
func fhOnProgramOpened() {
	const millisecond, longestWait = 1e6, 10
	if !fhMachine.lateExec || fhInBubble(getg()) || fhPassAtSite(fhProgramWrite, 0) != 1 || !atomic.Cas(&fhProgramIsOpen, 0, 1) {
		return
	}
	for waited := 0; waited < longestWait && atomic.Load(&fhProgramIsOpen) != 0; waited++ {
		fhStockSleep(millisecond)
	}
	atomic.Store(&fhProgramIsOpen, 0)
}
