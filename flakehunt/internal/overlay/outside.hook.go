//go:build ignore

package runtime

// The clock must not jump while something that lives in real time may yet answer:
// a system call, a child process, another process's server, or a signal.

import _ "unsafe" // for go:linkname

// fhPollEvery is the most steps between two looks at the poller.
const fhPollEvery = 256

// fhBitSet is a set of small numbers. Larger ones share the places of smaller ones.
type fhBitSet [1 << 10]uint64

func (s *fhBitSet) has(n uint32) bool { return s[n/64%uint32(len(s))]&(1<<(n%64)) != 0 }
func (s *fhBitSet) add(n uint32)      { s[n/64%uint32(len(s))] |= 1 << (n % 64) }
func (s *fhBitSet) remove(n uint32)   { s[n/64%uint32(len(s))] &^= 1 << (n % 64) }

var fhOutside struct {
	systemCalls, children int
	signalDue             int64 // real time until which a signal may be on its way

	listening fhBitSet // hashes of this process's ports and socket paths
	// Sockets that are connected, or connecting, to anything else.
	externalCount int
	external      fhBitSet

	// Descriptors that may hold bytes which the kernel has yet to deliver.
	written      [64]int
	writtenCount int

	polledAtStep int64
	pollSoon     bool
}

func fhOutsideMayAnswer() bool {
	o := &fhOutside
	if o.systemCalls > 0 || o.children > 0 || o.signalDue != 0 && nanotime() < o.signalDue {
		return true
	}
	if !netpollAnyWaiters() {
		return false
	}
	for o.writtenCount > 0 && !fhHasUnsentBytes(o.written[o.writtenCount-1]) {
		o.writtenCount--
	}
	return o.externalCount > 0 || o.writtenCount > 0
}

// fhNothingCanWake reports that no descriptor or C thread could end a deadlock in real time.
func fhNothingCanWake() bool {
	const callsAtStart = 2
	return !netpollAnyWaiters() && NumCgoCall() <= callsAtStart
}

func fhPollIsDue() bool {
	return fhOutside.pollSoon || fhScheduler.steps-fhOutside.polledAtStep >= fhPollEvery
}

func fhPollBeforeJump() {
	if fhNothingCanWake() {
		return
	}
	fhSteps.unseeded |= fhJumpedPastIO
	if netpollAnyWaiters() && (fhOutside.polledAtStep != fhScheduler.steps || fhLoopbackTime > 0) {
		fhPoll(fhLoopbackTime)
	}
}

// fhPoll readies the goroutines whose descriptors are ready. It waits for the given nanoseconds, or a millisecond if that is less.
func fhPoll(wait int64) {
	const longest, longestSleep = 1e6, 200e3
	fhOutside.polledAtStep, fhOutside.pollSoon = fhScheduler.steps, false
	// The poller cannot wait for less than a millisecond.
	if wait > 0 && (wait < longest || !netpollAnyWaiters()) {
		usleep(uint32(min(wait, longestSleep)/1e3 + 1))
		wait = 0
	}
	if !netpollinited() || !netpollAnyWaiters() {
		return
	}
	list, delta := netpoll(min(wait, longest))
	netpollAdjustWaiters(delta)
	for !list.empty() {
		ready(list.pop(), 0, false)
	}
}

// Writing to the standard descriptors is no yield point, so that logging does not change what a seed means.
const fhLastStandardDescriptor = 2

//go:linkname fhBeforeDescriptorCall
func fhBeforeDescriptorCall(fd int) {
	getg().fh.turns.writesOutput = 0 < fd && fd <= fhLastStandardDescriptor
	if fd > fhLastStandardDescriptor {
		fhYieldAtFileCall(fhBeforeFileCall)
	}
}

// fhAfterDescriptorWrite lets whoever waits at the other end run before the writer goes on.
//
//go:linkname fhAfterDescriptorWrite
func fhAfterDescriptorWrite(fd int) {
	getg().fh.turns.writesOutput = false
	if fd > fhLastStandardDescriptor {
		fhOutside.pollSoon = true
		fhYieldAtFileCall(fhAfterFileCall)
	}
}

//go:linkname fhBeforeDescriptorWrite
func fhBeforeDescriptorWrite(fd int) {
	fhBeforeDescriptorCall(fd)
	o := &fhOutside
	for _, known := range o.written[:o.writtenCount] {
		if known == fd {
			return
		}
	}
	if o.writtenCount == len(o.written) {
		o.writtenCount = copy(o.written[:], o.written[1:])
	}
	o.written[o.writtenCount] = fd
	o.writtenCount++
}

//go:linkname fhOnDescriptorClose
func fhOnDescriptorClose(fd int) {
	fhOutside.pollSoon = true
	if fhOutside.external.has(uint32(fd)) {
		fhOutside.external.remove(uint32(fd))
		fhOutside.externalCount--
	}
}

// fhPortHash hashes what follows an address's last colon: the port, or all of a Unix socket's path.
func fhPortHash(address string) uint32 {
	start := len(address)
	for start > 0 && address[start-1] != ':' {
		start--
	}
	return fhHash(address[start:])
}

//go:linkname fhOnListen
func fhOnListen(address string) { fhOutside.listening.add(fhPortHash(address)) }

//go:linkname fhOnDial
func fhOnDial(fd int, address string) {
	fhOutside.pollSoon = true
	if !fhOutside.listening.has(fhPortHash(address)) && !fhOutside.external.has(uint32(fd)) {
		fhOutside.external.add(uint32(fd))
		fhOutside.externalCount++
	}
}

//go:linkname fhCountChildren
func fhCountChildren(change int) { fhOutside.children = max(0, fhOutside.children+change) }

//go:linkname fhOnSignalSent
func fhOnSignalSent() {
	const delivery = 50e6
	fhOutside.signalDue = nanotime() + delivery
}

//go:linkname fhOnFileTimeRead
func fhOnFileTimeRead() { fhSteps.unseeded |= fhReadFileTime }
