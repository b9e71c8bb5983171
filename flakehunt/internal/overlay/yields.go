package overlay

import "regexp"

var (
	yieldBefore      = "@ " + ifInterleaving("fhYieldBefore()") + ";"
	yieldBeforeFiles = "@ " + ifInterleaving("fhYieldBeforeFileCall()") + ";"
	exportedMethod   = regexp.MustCompile(`(?m)^func \(\w+ \*[A-Z][\w\[\]]*\) [A-Z].*?[^{] \{`)
)

// yields adds yield points to those that delays has at channels, select, go statements and locks.
var yields = patchSet{
	patches: []patch{
		in("runtime/proc.go", "func Gosched() {", "@ if fhInterleaving && fhYieldOnGosched() { return };"),
		in("runtime/time.go", "func stopTimer(t *timeTimer) bool {", yieldBefore),
		// The compiler turns calls of sync/atomic's functions into instructions, so only its methods
		// can yield. Once, WaitGroup and RWMutex are built on those.
		atEach("sync/atomic/type.go", exportedMethod, yieldBefore),
		atEach("sync/atomic/value.go", exportedMethod, yieldBefore),
		atEach("sync/hashtriemap.go", exportedMethod, yieldBefore).until(25),
		atEach("sync/map.go", exportedMethod, yieldBefore).since(26),
		in("sync/mutex.go", "func (m *Mutex) TryLock() bool {", yieldBefore),
		in("os/file_posix.go", "func ignoringEINTR(fn func() error) error {", yieldBeforeFiles),
		in("os/file_posix.go", "func ignoringEINTR2[T any](fn func() (T, error)) (T, error) {", yieldBeforeFiles),
	},
	imports: imports{
		"sync":        {importInterleaving, "func fhYieldBefore()"},
		"sync/atomic": {importInterleaving, "func fhYieldBefore()"},
		"os":          {importInterleaving, "func fhYieldBeforeFileCall()"},
	},
}
