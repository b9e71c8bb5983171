//go:build unix

package process

import (
	"fmt"
	"os/exec"
	"syscall"
)

func start(cmd *exec.Cmd) (killAll func() bool, err error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	dieWithParent(cmd.SysProcAttr)
	return func() bool { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) == nil }, cmd.Start()
}

// startGuarded has the group led by a shell that waits for a pipe from this
// process to close, and then kills its group.
func startGuarded(cmd *exec.Cmd) (killAll func() bool, err error) {
	guard := exec.Command("/bin/sh", "-c", `trap '' HUP INT TERM; read _; kill -s KILL 0`)
	guard.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if _, err := guard.StdinPipe(); err != nil {
		return nil, err
	}
	if err := guard.Start(); err != nil {
		return nil, fmt.Errorf("starting the shell that stops %s when this program ends: %w", cmd.Path, err)
	}
	killAll = func() bool {
		// The guard is reaped only here, so its id cannot have been reused.
		_ = syscall.Kill(-guard.Process.Pid, syscall.SIGKILL)
		_ = guard.Wait()
		return false
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: guard.Process.Pid}
	if err := cmd.Start(); err != nil {
		killAll()
		return nil, err
	}
	return killAll, nil
}

// Quit asks a Go program to print its goroutines and exit.
func (g *Group) Quit() { _ = g.cmd.Process.Signal(syscall.SIGQUIT) }
