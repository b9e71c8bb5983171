package overlay

const createsFile = "if fhUmaskIsVaried && flag&O_CREATE != 0 { defer fhBeforeCreate()() }"

var environment = patchSet{patches: []patch{
	in("os/env.go", "\tv, _ := syscall.Getenv(key)", "\tv, _ := fhGetenv(key)"),
	in("os/env.go", "\treturn syscall.Getenv(key)", "\treturn fhGetenv(key)"),
	in("os/file_unix.go", "func openFileNolog(name string, flag int, perm FileMode) (*File, error) {", "@ "+createsFile+";"),
	in("os/file.go", "func Mkdir(name string, perm FileMode) error {", "@ if fhUmaskIsVaried { defer fhBeforeCreate()() };"),
}}
