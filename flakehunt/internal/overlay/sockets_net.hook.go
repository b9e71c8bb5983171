//go:build ignore

package net

import _ "unsafe" // for go:linkname

//go:linkname fhTracing runtime.fhTracing
func fhTracing() bool

//go:linkname fhTraceSocket runtime.fhTraceSocket
func fhTraceSocket(tag, address string)

// fhOnSocketOpen reports a socket that now listens or is connected.
func fhOnSocketOpen(fd *netFD, laddr, raddr sockaddr) {
	switch {
	case !fhTracing() || fd == nil:
	case raddr != nil:
		fhTraceSocket("dial", raddr.String())
	case laddr != nil && fd.laddr != nil:
		fhTraceSocket("bind", laddr.String())
		fhTraceSocket("listen", fd.laddr.String())
	}
}
