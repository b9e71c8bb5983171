//go:build ignore

package runtime

import "unsafe"

// fhLoopbackTime is how long bytes may take to cross the loopback interface. Linux delivers them within the write.
const fhLoopbackTime = 0

// The runtime's own way to make a system call moves between Go releases.
//
//go:linkname fhRawSyscall syscall.RawSyscall
func fhRawSyscall(number, a1, a2, a3 uintptr) (r1, r2, errno uintptr)

func fhSyscallNumber(amd64, arm64 uintptr) uintptr {
	if GOARCH == "amd64" {
		return amd64
	}
	return arm64
}

// These are global because a stack may move under a system call's argument.
var (
	fhUsedTime    timespec
	fhUnsentBytes int32
)

// fhProcessorTime is what the process has used, in nanoseconds. Unlike real time it does not grow with the machine's load.
func fhProcessorTime() int64 {
	const processClock = 2
	clockGettime := fhSyscallNumber(228, 113)
	fhRawSyscall(clockGettime, processClock, uintptr(unsafe.Pointer(&fhUsedTime)), 0)
	return fhUsedTime.tv_sec*1e9 + fhUsedTime.tv_nsec
}

// fhHasUnsentBytes reports a socket whose bytes are held back by Nagle's algorithm or a full window.
func fhHasUnsentBytes(fd int) bool {
	const siocoutqnsd = 0x894b
	ioctl := fhSyscallNumber(16, 29)
	_, _, errno := fhRawSyscall(ioctl, uintptr(fd), siocoutqnsd, uintptr(unsafe.Pointer(&fhUnsentBytes)))
	return errno == 0 && fhUnsentBytes > 0
}

// fhThreadSleeps reports whether the kernel has put the thread to sleep until some event.
func fhThreadSleeps(mp *m, _ int64) bool {
	if mp == nil {
		return false
	}
	var path [64]byte
	var digits [20]byte
	end := copy(path[:], "/proc/self/task/")
	end += copy(path[end:], itoa(digits[:], mp.procid))
	copy(path[end:], "/stat")
	fd := open((*byte)(noescape(unsafe.Pointer(&path))), _O_RDONLY|_O_CLOEXEC, 0)
	if fd < 0 {
		return true
	}
	var stat [48]byte // "TID (NAME) STATE …", where NAME has at most 15 bytes
	size := read(fd, noescape(unsafe.Pointer(&stat)), int32(len(stat)))
	closefd(fd)
	for i := size - 3; i > 0; i-- {
		if stat[i] == ')' {
			return stat[i+2] == 'S'
		}
	}
	return true
}
