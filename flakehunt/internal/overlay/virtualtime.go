package overlay

import "regexp"

var virtualTime = patchSet{
	patches: []patch{
		in("runtime/time.go", "\treturn fhNow()", "\t"+ifInterleaving("fhBeforeClockRead()")+"; @"),
		in("runtime/time.go", "\treturn nanotime()", "\t"+ifInterleaving("fhBeforeClockRead()")+"; return fhNanotime()"),
		atEach("runtime/time.go", regexp.MustCompile(`\bnow = nanotime\(\)`), "now = fhNanotime()"),
		atEach("runtime/time.go", regexp.MustCompile(`\bnow := nanotime\(\)`), "now := fhNanotime()"),
		in("runtime/time.go", "func timeSleep(ns int64) {", "@ "+ifInterleaving("fhBeforeSleep(ns)")+";"),
		in("runtime/time.go", "t.rand = cheaprand()", "t.rand = fhTimerTieBreak()").since(25),
		in("runtime/netpoll.go", "d += nanotime()", "d += fhNanotime()"),
		// A mutex changes its order of waking after a millisecond.
		in("runtime/sema.go", "\treturn nanotime()", "\treturn fhNanotime()"),
		// The scavenger's timer would move the clock.
		in("runtime/mgcscavenge.go", "func (s *scavengerState) wake() {", "@ "+ifInterleaving("s.sysmonWake.Store(0); return")+";"),
		in("time/sleep.go", "func when(d Duration) int64 {", "@ "+ifInterleaving("fhOnTimerSet(int64(d))")+";"),
		in("testing/testing.go", "\tm.timer = time.AfterFunc(*timeout, func() {", "\tfhOnAlarmSet(int64(*timeout)); @"),
	},
	imports: imports{
		"time":    {importInterleaving, "func fhOnTimerSet(length int64)"},
		"testing": {"func fhOnAlarmSet(timeout int64)"},
	},
}
