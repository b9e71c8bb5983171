package overlay

import "regexp"

var signalSent = "@ " + ifInterleaving("fhOnSignalSent()") + ";"

// outside watches the process's descriptors, children and signals.
var outside = patchSet{
	patches: []patch{
		in("internal/poll/fd_mutex.go", "func (fd *FD) readLock() error {", "@ "+ifInterleaving("fhBeforeDescriptorCall(fd.fhDescriptor())")+";"),
		in("internal/poll/fd_mutex.go", "func (fd *FD) writeLock() error {", "@ "+ifInterleaving("fhBeforeDescriptorWrite(fd.fhDescriptor())")+";"),
		in("internal/poll/fd_mutex.go", "func (fd *FD) writeUnlock() {", "@ "+ifInterleaving("defer fhAfterDescriptorWrite(fd.Sysfd)")+";"),
		in("internal/poll/fd_unix.go", "func (fd *FD) Close() error {", "@ "+ifInterleaving("fhYieldBeforeFileCall()")+";"),
		in("internal/poll/fd_unix.go", "func (fd *FD) destroy() error {", "@ "+ifInterleaving("fhOnDescriptorClose(fd.Sysfd)")+";"),
		in("net/sock_posix.go", "\tif laddr != nil && raddr == nil {", "\t"+ifInterleaving("defer func() { fhOnSocketBound(fd, raddr) }()")+"; @"),
		in("net/sock_posix.go", "\tif err := fd.dial(ctx, laddr, raddr, ctrlCtxFn); err != nil {",
			"\tif fhInterleaving && raddr != nil { fhOnDial(s, raddr.String()) }; @"),
		in("syscall/exec_unix.go", "func forkExec(argv0 string, argv []string, attr *ProcAttr) (pid int, err error) {",
			"@ "+ifInterleaving("defer func() { if err == nil { fhCountChildren(1) } }()")+";"),
		in("os/exec_unix.go", "func (p *Process) wait() (ps *ProcessState, err error) {",
			"@ "+ifInterleaving("defer func() { if err == nil { fhCountChildren(-1) } }()")+";"),
		in("os/exec_unix.go", "func (p *Process) signal(sig Signal) error {", signalSent),
		atEach("syscall/zsyscall_linux_amd64.go", killCall, signalSent),
		atEach("syscall/zsyscall_linux_arm64.go", killCall, signalSent),
		atEach("syscall/zsyscall_darwin_amd64.go", killCall, signalSent),
		atEach("syscall/zsyscall_darwin_arm64.go", killCall, signalSent),
		in("os/types_unix.go", "func (fs *fileStat) ModTime() time.Time {", "@ "+ifInterleaving("fhOnFileTimeRead()")+";"),
	},
	imports: imports{
		"internal/poll": {
			importInterleaving, "func fhBeforeDescriptorCall(fd int)", "func fhBeforeDescriptorWrite(fd int)",
			"func fhAfterDescriptorWrite(fd int)", "func fhOnDescriptorClose(fd int)", "func fhYieldBeforeFileCall()",
		},
		"net":     {importInterleaving, "func fhOnDial(fd int, address string)"},
		"os":      {"func fhCountChildren(change int)", "func fhOnSignalSent()", "func fhOnFileTimeRead()"},
		"syscall": {importInterleaving, "func fhCountChildren(change int)", "func fhOnSignalSent()"},
	},
}

var killCall = regexp.MustCompile(`(?m)^func ([Kk]ill|Tgkill)\(.*\{`)
