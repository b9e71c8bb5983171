//go:build ignore

package poll

// fhDescriptor is for hooks that run before the stock code has locked fd. Another goroutine may
// be closing it then, which is allowed, and the race detector must not report the hook's read.
//
//go:norace
func (fd *FD) fhDescriptor() int { return fd.Sysfd }
