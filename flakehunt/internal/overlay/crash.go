package overlay

var crashes = patchSet{patches: []patch{
	in("runtime/proc.go", "func os_beforeExit(exitCode int) {", "@ fhTraceCrash();"),
	in("runtime/panic.go", "func fatalpanic(msgs *_panic) {", "@ fhTraceCrash();"),
}}
