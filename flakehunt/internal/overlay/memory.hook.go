//go:build ignore

package runtime

// fhOverCap reports whether a new span would take the memory in use past the cap.
// A kernel limit is less reliable: the runtime fails under it in many ways, or not at all.
func fhOverCap(pages uintptr) bool {
	if fh.memory == 0 || gcController.mappedReady.Load()+uint64(pages)*pageSize <= fh.memory+gcController.heapFree.load() {
		return false
	}
	fhTraceCrash()
	return true
}
