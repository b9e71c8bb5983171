//go:build ignore

package net

import _ "unsafe" // for go:linkname

//go:linkname fhOnListen runtime.fhOnListen
func fhOnListen(address string)

func fhOnSocketBound(fd *netFD, raddr sockaddr) {
	if fd != nil && raddr == nil && fd.laddr != nil {
		fhOnListen(fd.laddr.String())
	}
}
