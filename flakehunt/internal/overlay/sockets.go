package overlay

var sockets = patchSet{patches: []patch{
	in("net/sock_posix.go", "\ts, err := sysSocket(family, sotype, proto)", "\tdefer func() { fhOnSocketOpen(fd, laddr, raddr) }(); @"),
}}
