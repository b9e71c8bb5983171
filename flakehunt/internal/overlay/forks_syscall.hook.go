//go:build ignore

package syscall

import _ "unsafe" // for go:linkname

//go:linkname fhProgramIsOpen runtime.fhProgramIsOpen
var fhProgramIsOpen uint32

var fhExecLateness = Timespec{Nsec: 20e6}
