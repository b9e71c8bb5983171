package process

import (
	"fmt"
	"os/exec"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// start puts cmd in a new job, which Windows kills when its only handle is closed.
func start(cmd *exec.Cmd) (killAll func() bool, err error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, fmt.Errorf("creating a job for %s: %w", cmd.Path, err)
	}
	killAll = func() bool {
		_ = windows.CloseHandle(job)
		return false
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP}
	if err := cmd.Start(); err != nil {
		killAll()
		return nil, err
	}
	if err := assign(job, cmd.Process.Pid); err != nil && !hasExited(cmd.Process.Pid) {
		killAll()
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		return nil, fmt.Errorf("putting %s in a job: %w", cmd.Path, err)
	}
	return killAll, nil
}

func startGuarded(cmd *exec.Cmd) (killAll func() bool, err error) { return start(cmd) }

func assign(job windows.Handle, pid int) error {
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	if _, err := windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits))); err != nil {
		return err
	}
	process, err := windows.OpenProcess(windows.PROCESS_SET_QUOTA|windows.PROCESS_TERMINATE, false, uint32(pid))
	if err != nil {
		return err
	}
	defer windows.CloseHandle(process) //nolint:errcheck // The job keeps the process.
	return windows.AssignProcessToJobObject(job, process)
}

// hasExited reports a program that was too quick to be put in a job.
func hasExited(pid int) bool {
	process, err := windows.OpenProcess(windows.SYNCHRONIZE, false, uint32(pid))
	if err != nil {
		return false
	}
	defer windows.CloseHandle(process) //nolint:errcheck // It was only looked at.
	state, err := windows.WaitForSingleObject(process, 0)
	return err == nil && state == windows.WAIT_OBJECT_0
}

// Quit kills the group: Windows has no signal that asks a Go program for its goroutines.
func (g *Group) Quit() { g.Kill() }
