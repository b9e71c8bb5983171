//go:build ignore

package runtime

import _ "unsafe" // for go:linkname

//go:linkname fhTracing
func fhTracing() bool { return fh.trace }

//go:linkname fhTraceSocket
func fhTraceSocket(tag, address string) {
	var r fhRecord
	r.begin(tag)
	r.text(address)
	r.end()
}
