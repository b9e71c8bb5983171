package overlay

var wallClock = patchSet{patches: []patch{
	in("runtime/time.go", "\treturn time_now()", "\treturn fhNow()"),
}}
