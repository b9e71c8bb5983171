//go:build ignore

package runtime

// fhTraceCrash names the test that a panicking or exiting goroutine descends from.
//
//go:noinline
func fhTraceCrash() {
	if getg().fh.test != nil {
		var r fhRecord
		r.begin("crash")
		r.end()
	}
}
