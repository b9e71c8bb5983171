//go:build ignore

package runtime

// fhProcs is what GOMAXPROCS returns to its caller. The standard library sizes tables by it, and always gets the real value.
func fhProcs(procs int) int {
	if fhReadGetsOther(fhProcsRead, fhViaSync|fhViaOther) {
		return int(fh.other)
	}
	return procs
}
