package overlay

const mayCollect = "@ fhMayCollect();"

var collector = patchSet{
	patches: []patch{
		in("sync/pool.go", "\tif x == nil && p.New != nil {", "\tif x != nil && fhDropsPooled() { x = nil }; @"),

		in("runtime/mfinal.go", "func SetFinalizer(obj any, finalizer any) {", "@ if finalizer != nil { fhOnLifetimeMatters() };"),
		in("runtime/mcleanup.go", "cleanup func(S), arg S) Cleanup {", "@ fhOnLifetimeMatters();"),
		in("weak/pointer.go", "func Make[T any](ptr *T) Pointer[T] {", "@ fhOnLifetimeMatters();"),
		in("os/file.go", "func NewFile(fd uintptr, name string) *File {", "@ fhOnLifetimeMatters();").since(25),
		in("os/file.go", "func (f *File) Fd() uintptr {", "@ if f != nil && f.pfd.Sysfd > 2 { fhOnLifetimeMatters() };").since(25),
		in("os/file_unix.go", "func NewFile(fd uintptr, name string) *File {", "@ fhOnLifetimeMatters();").until(24),
		in("os/file_unix.go", "func (f *File) Fd() uintptr {", "@ if f != nil && f.pfd.Sysfd > 2 { fhOnLifetimeMatters() };").until(24),
		in("runtime/mcleanup.go", "func runCleanups() {",
			"func init() { fhAwaitCleanups = func(timeout int64) { gcCleanups.blockUntilEmpty(timeout) } }; @").since(25),

		in("weak/pointer.go", "func (p Pointer[T]) Value() *T {", mayCollect),
		in("sync/mutex.go", "func (m *Mutex) Lock() {", mayCollect),
		in("runtime/chan.go", "func chanrecv1(c *hchan, elem unsafe.Pointer) {", mayCollect),
		in("runtime/time.go", "func timeSleep(ns int64) {", mayCollect),
		in("os/file_posix.go", "func (f *File) checkValid(op string) error {", mayCollect),
		in("os/file.go", "func OpenFile(name string, flag int, perm FileMode) (*File, error) {", mayCollect),
		in("os/stat.go", "func Stat(name string) (FileInfo, error) {", mayCollect),
		in("syscall/syscall_unix.go", "func Read(fd int, p []byte) (n int, err error) {", mayCollect),
		in("syscall/syscall_unix.go", "func Write(fd int, p []byte) (n int, err error) {", mayCollect),
	},
	imports: imports{
		"sync":    {"func fhDropsPooled() bool", "func fhMayCollect()"},
		"weak":    {"func fhOnLifetimeMatters()", "func fhMayCollect()"},
		"os":      {"func fhOnLifetimeMatters()", "func fhMayCollect()"},
		"syscall": {"func fhMayCollect()"},
	},
}
