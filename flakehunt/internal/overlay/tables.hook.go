//go:build ignore

package runtime

import (
	"internal/runtime/atomic"
	"unsafe"
)

// fhMix hashes two words, with the finalizer of SplitMix64.
func fhMix(a, b uint64) uint64 {
	z := a*0x9e3779b97f4a7c15 ^ a>>29 + b + 1
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}

// fhHash is 32-bit FNV-1a, which flakehunt computes too.
func fhHash(s string) uint32 {
	h := uint32(2166136261)
	for i := range len(s) {
		h = (h ^ uint32(s[i])) * 16777619
	}
	return h
}

// fhProbes bounds a search in a table that never grows.
const fhProbes = 32

type fhWord struct{ key, value atomic.Uint64 }

var fhWords *[1 << 18]fhWord

// fhWordFor finds or adds a process-wide word, without locks. It is nil when the table is full.
func fhWordFor(a, b uint64) *atomic.Uint64 {
	key := fhMix(a, b) | 1
	for i := range uint64(fhProbes) {
		word := &fhWords[(key>>1+i)%uint64(len(fhWords))]
		word.key.CompareAndSwap(0, key)
		if word.key.Load() == key {
			return &word.value
		}
	}
	return nil
}

// fhStreams gives each call path a sequence of numbers of its own, so that one
// site's draws do not shift another's.
type fhStreams struct {
	cells []fhStream // open addressing
	used  int
}

type fhStream struct{ key, name, count uint64 }

func (s *fhStreams) reset() {
	if len(s.cells) > 64 {
		s.cells = s.cells[:64] // keeps the next goroutine's reset cheap
	}
	if s.used > 0 {
		clear(s.cells)
	}
	s.used = 0
}

func (s *fhStreams) find(key uint64) *fhStream {
	for i := key >> 1; ; i++ {
		cell := &s.cells[i&uint64(len(s.cells)-1)]
		if cell.key == key || cell.key == 0 {
			return cell
		}
	}
}

func (s *fhStreams) claim(key uint64) *fhStream {
	cell := s.find(key | 1)
	if cell.key == 0 {
		cell.key = key | 1
		s.used++
	}
	return cell
}

// next returns the path's next number. A stream is named by the functions on its
// path and by how many such paths came first, never by a line or an address:
// a seed keeps its meaning when comments change.
func (s *fhStreams) next(kind int, at *fhPlace) uint64 {
	if 2*(s.used+2) > len(s.cells) {
		old := s.cells
		s.cells = fhNewSlice[fhStream](max(8, 4*len(old)))
		for _, cell := range old {
			if cell.key != 0 {
				*s.find(cell.key) = cell
			}
		}
	}
	stream := s.claim(fhMix(at.path, uint64(kind)))
	if stream.count == 0 {
		sameNames := s.claim(fhMix(at.names, uint64(fhKinds+kind)))
		sameNames.count++
		stream.name = fhMix(sameNames.key, sameNames.count)
	}
	stream.count++
	return fhMix(stream.name, stream.count)
}

// fhNew returns zeroed memory that the collector neither scans nor frees.
func fhNew[T any]() *T {
	var p *T
	return (*T)(persistentalloc(unsafe.Sizeof(*p), 8, &memstats.other_sys))
}

func fhNewSlice[T any](n int) []T {
	var p *T
	return unsafe.Slice((*T)(persistentalloc(unsafe.Sizeof(*p)*uintptr(n), 8, &memstats.other_sys)), n)
}
