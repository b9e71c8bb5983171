//go:build ignore

package poll

// A short read ends where a write ended, as it does when the reader wakes between two writes.
// So it needs both ends of a pipe or TCP connection in this process.

import (
	"sync"
	"sync/atomic"
	"syscall"
	_ "unsafe" // for go:linkname
)

//go:linkname fhHasShortReads runtime.fhHasShortReads
func fhHasShortReads() bool

//go:linkname fhCutsRead runtime.fhCutsRead
func fhCutsRead() bool

//go:linkname fhGoroutineNumber runtime.fhGoroutineNumber
func fhGoroutineNumber() uint64

// fhLargestPiece is the size of a pipe's buffer and of a loopback packet on macOS. A longer write can arrive in pieces.
const fhLargestPiece = 16 << 10

// fhStream is one direction of a connection.
type fhStream struct {
	mu     sync.Mutex
	pieces []int // the lengths of what is written and not yet read
	// lost is set once bytes have come that no write here announced, such as a child process's.
	lost bool
	// writer is the last goroutine to write or close. What it reads itself has all arrived.
	writer uint64
}

type fhEnd struct {
	in, out       *fhStream
	local, remote string // while a connection waits for its other end
}

var (
	fhEnds [1 << 12]atomic.Pointer[fhEnd] // by descriptor

	fhUnpairedMu sync.Mutex
	fhUnpaired   []*fhEnd
)

func fhEndOf(fd int) *fhEnd {
	if fd < 0 || fd >= len(fhEnds) || !fhHasShortReads() {
		return nil
	}
	return fhEnds[fd].Load()
}

func fhSetEnd(fd int, end *fhEnd) {
	if fd >= 0 && fd < len(fhEnds) {
		fhEnds[fd].Store(end)
	}
}

func FlakehuntOnPipe(reader, writer int) {
	if fhHasShortReads() {
		stream := &fhStream{}
		fhSetEnd(reader, &fhEnd{in: stream, out: &fhStream{}})
		fhSetEnd(writer, &fhEnd{in: &fhStream{}, out: stream})
	}
}

func FlakehuntOnConnect(fd int, local, remote string) {
	const mostUnpaired = 256
	fhUnpairedMu.Lock()
	defer fhUnpairedMu.Unlock()
	for i, other := range fhUnpaired {
		if other.local == remote && other.remote == local {
			fhUnpaired = append(fhUnpaired[:i], fhUnpaired[i+1:]...)
			fhSetEnd(fd, &fhEnd{in: other.out, out: other.in})
			return
		}
	}
	end := &fhEnd{in: &fhStream{}, out: &fhStream{}, local: local, remote: remote}
	fhUnpaired = append(fhUnpaired[max(0, len(fhUnpaired)-mostUnpaired):], end)
	fhSetEnd(fd, end)
}

func fhForgetEnd(fd int) {
	if fhEndOf(fd) != nil {
		fhBeforeWrite(fd, 0)
		fhSetEnd(fd, nil)
	}
}

func fhBeforeWritev(fd int, buffers [][]byte) {
	length := 0
	for _, buffer := range buffers {
		length += len(buffer)
	}
	fhBeforeWrite(fd, length)
}

func fhBeforeWrite(fd, length int) {
	const mostPieces = 1 << 16 // the reader may be another process
	end := fhEndOf(fd)
	if end == nil {
		return
	}
	s := end.out
	s.mu.Lock()
	defer s.mu.Unlock()
	s.writer, s.lost = fhGoroutineNumber(), s.lost || len(s.pieces) > mostPieces
	for ; length > 0 && !s.lost; length -= fhLargestPiece {
		s.pieces = append(s.pieces, min(length, fhLargestPiece))
	}
}

// fhFirstRead is the part of p that a read begins with. One that may be cut waits for a single
// byte, since only then is the length of the write known.
func fhFirstRead(p []byte) []byte {
	if fhCutsRead() {
		return p[:1]
	}
	return p
}

// finishRead adds to the n bytes that the first part gave what else may be read.
func (s *fhStream) finishRead(fd *FD, p []byte, first, n int) int {
	if n > 0 && first < len(p) {
		rest := p[1:s.readable(len(p))]
		if len(rest) > 0 && fd.readLock() == nil {
			more, _ := ignoringEINTRIO(syscall.Read, fd.Sysfd, rest) // the next read meets any error again
			fd.readUnlock()
			n += max(more, 0)
		}
	}
	s.consume(n)
	return n
}

func (s *fhStream) readable(room int) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.lost || len(s.pieces) == 0 || s.writer == fhGoroutineNumber() {
		return room
	}
	return min(room, s.pieces[0])
}

func (s *fhStream) consume(n int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for n > 0 && len(s.pieces) > 0 {
		taken := min(n, s.pieces[0])
		n, s.pieces[0] = n-taken, s.pieces[0]-taken
		if s.pieces[0] == 0 {
			s.pieces = s.pieces[1:]
		}
	}
	s.lost = s.lost || n > 0
}
