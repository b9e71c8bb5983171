package overlay

var memoryCap = patchSet{patches: []patch{
	in("runtime/mheap.go", "func (h *mheap) alloc(npages uintptr, spanclass spanClass) *mspan {", `@ if fhOverCap(npages) { throw("out of memory") };`),
}}
