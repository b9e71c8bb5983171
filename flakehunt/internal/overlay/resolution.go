package overlay

import "regexp"

const endTick = "@ fhEndTick();"

// clockResolution makes the clock coarse, and file times lag it.
var clockResolution = patchSet{
	patches: []patch{
		in("time/time.go", "\tsec, nsec, mono := runtimeNow()", "@; sec, nsec, mono = fhCoarsen(sec, nsec, mono)"),
		in("time/time.go", "func Since(t Time) Duration {", "@ if fhClockIsCoarse() { return Now().Sub(t) };"),
		in("time/time.go", "func Until(t Time) Duration {", "@ if fhClockIsCoarse() { return t.Sub(Now()) };"),
		in("time/zoneinfo.go", "func LoadLocation(name string) (*Location, error) {", `@ fhNoteUse("zone", name);`),
		atEach("runtime/time.go", regexp.MustCompile(`(?m)^func \(t \*timer\) unlockAndRun\(.*\{`), endTick),
		in("os/file_posix.go", "func ignoringEINTR(fn func() error) error {", endTick),
		in("os/file_posix.go", "func (f *File) checkValid(op string) error {", endTick),
		in("net/net.go", "func (c *conn) ok() bool {", endTick),
		in("os/types_unix.go", "return fs.modTime }",
			"if shown, lags := fhFileTime(fs.modTime.UnixNano()); lags { return time.Unix(0, shown) }; @"),
		in("os/file_posix.go", "func Chtimes(name string, atime time.Time, mtime time.Time) error {", "@ fhKeepFileTime(mtime.UnixNano());"),
		in("os/root.go", "func (r *Root) Chtimes(name string, atime time.Time, mtime time.Time) error {", "@ fhKeepFileTime(mtime.UnixNano());").since(25),
	},
	imports: imports{
		"time": {"func fhCoarsen(sec int64, nsec int32, mono int64) (int64, int32, int64)", "func fhClockIsCoarse() bool", "func fhNoteUse(what, name string)"},
		"os":   {"func fhEndTick()", "func fhFileTime(stamp int64) (shown int64, lags bool)", "func fhKeepFileTime(stamp int64)"},
		"net":  {"func fhEndTick()"},
	},
}
