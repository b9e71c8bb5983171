//go:build unix

package child

import (
	"fmt"
	"os/exec"
	"syscall"
)

// startGroup starts cmd in a new process group, and returns what kills that group.
//
// The group is led by a shell that waits for a pipe from us to close and then
// kills its group. That works even when we are killed outright, and on systems
// without a parent-death signal. Being in another group also keeps Ctrl-C from
// reaching the program, where it would look like a crash.
func startGroup(cmd *exec.Cmd) (end func(), err error) {
	guard := exec.Command("/bin/sh", "-c", `trap '' HUP INT TERM; read _; kill -s KILL 0`)
	guard.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if _, err := guard.StdinPipe(); err != nil {
		return nil, err
	}
	if err := guard.Start(); err != nil {
		return nil, fmt.Errorf("starting the shell that guards the target: %w", err)
	}
	end = func() {
		// The guard is reaped only here, so its id cannot have been reused.
		_ = syscall.Kill(-guard.Process.Pid, syscall.SIGKILL)
		_ = guard.Wait()
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: guard.Process.Pid}
	if err := cmd.Start(); err != nil {
		end()
		return nil, err
	}
	return end, nil
}
