//go:build ignore

package runtime

import "unsafe"

// fhRecord is one line for overlay.Trace: a marker, then fields between tabs.
// It goes out in one write, so the test's own output cannot split it.
type fhRecord struct {
	bytes [2048]byte
	n     int
}

var fhRecordDescriptor int32 = 2

func (r *fhRecord) begin(tag string) { r.beginIn(tag, getg().fh.test) }

func (r *fhRecord) beginIn(tag string, test *fhTest) {
	r.n = copy(r.bytes[:], "\x16~")
	r.n += copy(r.bytes[r.n:], tag)
	if test != nil {
		r.text(test.name)
	} else {
		r.text("")
	}
}

func (r *fhRecord) text(s string) {
	room := r.bytes[:len(r.bytes)-1]
	r.n += copy(room[r.n:], "\t")
	r.n += copy(room[r.n:], s)
}

func (r *fhRecord) number(n int) {
	var digits [20]byte
	r.text("")
	r.n += copy(r.bytes[r.n:len(r.bytes)-1], itoa(digits[:], uint64(n)))
}

func (r *fhRecord) line(pc uintptr) {
	file, line := "", 0
	if pc != 0 {
		_, file, line = fhDescribe(pc)
	}
	r.text(file)
	r.number(line)
}

func (r *fhRecord) end() {
	r.bytes[r.n] = '\n'
	write(uintptr(fhRecordDescriptor), noescape(unsafe.Pointer(&r.bytes)), int32(r.n+1))
}

// fhTraceVisit reports a test's first pass through a site. Where the count matters it
// also reports the next few and every power of two: printing is itself a delay.
func fhTraceVisit(kind int, at *fhPlace, onMutex bool) {
	if !fh.trace || at.pc == 0 {
		return
	}
	count := fhWordFor(2+uint64(uintptr(unsafe.Pointer(getg().fh.test))), uint64(at.id(kind)))
	if count == nil {
		return
	}
	hits := int(count.Add(1))
	if hits == 1 || kind >= fhGo && (hits <= 16 || hits&(hits-1) == 0) {
		fhWriteVisit(kind, at, hits, onMutex)
	}
}

//go:noinline
func fhWriteVisit(kind int, at *fhPlace, hits int, onMutex bool) {
	var r fhRecord
	r.begin("visit")
	r.line(at.pc)
	r.line(at.callerPC)
	r.number(kind)
	r.number(hits)
	if onMutex {
		r.text("mutex")
	} else {
		r.text("")
	}
	r.end()
}

// fhTraceRead reports a clock read that counts towards the step.
//
//go:noinline
func fhTraceRead(at *fhPlace) {
	var r fhRecord
	r.begin("read")
	r.line(at.pc)
	r.end()
}
