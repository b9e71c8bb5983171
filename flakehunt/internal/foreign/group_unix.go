//go:build unix

package foreign

import (
	"os/exec"
	"syscall"
)

// runInGroup runs cmd and then stops its descendants, except daemons that left its process group.
func runInGroup(cmd *exec.Cmd) error {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	// A runner that is asked first can clean up; WaitDelay then kills it.
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	err := cmd.Run()
	if cmd.Process != nil {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) // the group is mostly gone already
	}
	return err
}
