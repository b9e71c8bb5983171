package overlay

var forks = patchSet{
	patches: []patch{
		in("os/file.go", "\tf.appendMode = flag&O_APPEND != 0", "@; if flag&(O_WRONLY|O_RDWR) != 0 && perm&0o111 != 0 { fhOnProgramOpened() }"),
		in("syscall/exec_linux.go", "\t// Time to exec.",
			"\tif fhProgramIsOpen != 0 { fhProgramIsOpen = 0; RawSyscall(SYS_NANOSLEEP, uintptr(unsafe.Pointer(&fhExecLateness)), 0, 0) } // Time to exec."),
	},
	imports: imports{"os": {"func fhOnProgramOpened()"}},
}
