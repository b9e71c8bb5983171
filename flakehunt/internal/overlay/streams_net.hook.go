//go:build ignore

package net

import (
	"internal/poll"
	"sync"
	"syscall"
	_ "unsafe" // for go:linkname
)

//go:linkname fhHasShortReads runtime.fhHasShortReads
func fhHasShortReads() bool

//go:linkname fhHasTakenPorts runtime.fhHasTakenPorts
func fhHasTakenPorts() bool

//go:linkname fhTakesPort runtime.fhTakesPort
func fhTakesPort() bool

func fhOnAddresses(fd int, local, remote Addr) {
	if _, isTCP := remote.(*TCPAddr); isTCP && local != nil && fhHasShortReads() {
		poll.FlakehuntOnConnect(fd, local.String(), remote.String())
	}
}

// fhProbes are the listeners that let the system choose their port, and have not been asked to accept.
var fhProbes struct {
	mu    sync.Mutex
	open  []*netFD
	taken []int // the descriptors that hold the released ports
}

func fhOnTCPListen(fd *netFD, asked *TCPAddr) {
	if fhHasTakenPorts() && (asked == nil || asked.Port == 0) {
		fhProbes.mu.Lock()
		defer fhProbes.mu.Unlock()
		fhProbes.open = append(fhProbes.open, fd)
	}
}

func fhForgetProbe(fd *netFD) (wasProbe bool) {
	if !fhHasTakenPorts() {
		return false
	}
	fhProbes.mu.Lock()
	defer fhProbes.mu.Unlock()
	for i, probe := range fhProbes.open {
		if probe == fd {
			fhProbes.open = append(fhProbes.open[:i], fhProbes.open[i+1:]...)
			return true
		}
	}
	return false
}

// fhAfterListenerClose binds the port that a probe released, as another process's outgoing
// connection might. Nothing listens there, so a dial is still refused.
func fhAfterListenerClose(fd *netFD) {
	const mostTaken = 64
	if !fhForgetProbe(fd) || !fhTakesPort() {
		return
	}
	address, err := fd.laddr.(*TCPAddr).sockaddr(fd.family)
	if err != nil {
		return
	}
	holder, err := sysSocket(fd.family, syscall.SOCK_STREAM, 0)
	if err != nil {
		return
	}
	syscall.Bind(holder, address) // if this fails, something else has the port
	fhProbes.mu.Lock()
	defer fhProbes.mu.Unlock()
	fhProbes.taken = append(fhProbes.taken, holder)
	if len(fhProbes.taken) > mostTaken {
		syscall.Close(fhProbes.taken[0])
		fhProbes.taken = fhProbes.taken[1:]
	}
}
