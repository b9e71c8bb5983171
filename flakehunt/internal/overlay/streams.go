package overlay

const pipeEnds = `return newFile(p[0], "|0", kindPipe, false), newFile(p[1], "|1", kindPipe, false), nil`

var streams = patchSet{patches: []patch{
	in("internal/poll/fd_unix.go", "func (fd *FD) Read(p []byte) (int, error) {",
		"@ end := fhEndOf(fd.fhDescriptor()); if end == nil || atomic.LoadUint32(&fd.isBlocking) != 0 || len(p) == 0 { return fd.fhStockRead(p) }; "+
			"first := fhFirstRead(p); n, err := fd.fhStockRead(first); return end.in.finishRead(fd, p, len(first), n), err }; "+
			"func (fd *FD) fhStockRead(p []byte) (int, error) {"),
	in("internal/poll/fd_unix.go", "func (fd *FD) Write(p []byte) (int, error) {", "@ fhBeforeWrite(fd.fhDescriptor(), len(p));"),
	in("internal/poll/writev.go", "func (fd *FD) Writev(v *[][]byte) (int64, error) {", "@ fhBeforeWritev(fd.fhDescriptor(), *v);"),
	in("internal/poll/fd_unix.go", "func (fd *FD) destroy() error {", "@ fhForgetEnd(fd.Sysfd);"),
	in("os/pipe2_unix.go", pipeEnds, "fhOnPipe(p[0], p[1]); @"),
	in("os/pipe_unix.go", pipeEnds, "fhOnPipe(p[0], p[1]); @"),
	in("net/fd_posix.go", "func (fd *netFD) setAddr(laddr, raddr Addr) {", "@ fhOnAddresses(fd.pfd.Sysfd, laddr, raddr);"),
	in("net/tcpsock_posix.go", "\treturn &TCPListener{fd: fd, lc: sl.ListenConfig}, nil", "\tfhOnTCPListen(fd, laddr); @"),
	in("net/tcpsock_posix.go", "func (ln *TCPListener) accept() (*TCPConn, error) {", "@ fhForgetProbe(ln.fd);"),
	in("net/tcpsock_posix.go", "func (ln *TCPListener) close() error {", "@ defer fhAfterListenerClose(ln.fd);"),
}}
