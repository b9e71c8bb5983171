//go:build unix

package process

import (
	"os/exec"
	"syscall"
)

// Isolate gives cmd a process group, so that its descendants can be stopped with it
// and Ctrl-C reaches only us.
func Isolate(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	dieWithParent(cmd.SysProcAttr)
}

// Quit asks a Go program to print its goroutines and exit.
func Quit(cmd *exec.Cmd) { _ = cmd.Process.Signal(syscall.SIGQUIT) }

// Kill stops an isolated command's group, and reports whether any process was left in it.
func Kill(cmd *exec.Cmd) bool { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) == nil }
