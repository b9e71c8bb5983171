package overlay

var procsReads = patchSet{patches: []patch{
	in("runtime/debug.go", "\tif n <= 0 || n == ret {", "\tif n <= 0 { return fhProcs(ret) }; @").until(24),
	in("runtime/debug.go", "\tif n <= 0 {\n\t\tunlock(&sched.lock)\n\t\treturn ret", "\tif n <= 0 {\n\t\tunlock(&sched.lock)\n\t\treturn fhProcs(ret)").since(25),
}}
