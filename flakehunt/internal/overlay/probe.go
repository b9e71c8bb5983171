package overlay

// probes serves the build that package probe instruments.
var probes = patchSet{patches: []patch{
	in("testing/testing.go", "fhBeginTest(t.name, t.level);", "@ fhProbeBegin(t);"),
	in("runtime/proc.go", "func newproc(fn *funcval) {", "@ if fhDropsSpawnsOf != 0 && fhDropsSpawnsOf == getg().goid { return };"),
}}
