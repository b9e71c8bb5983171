//go:build !linux

package process

import "syscall"

func dieWithParent(*syscall.SysProcAttr) {}

// KillMarked does nothing: only Linux shows other processes' environments.
func KillMarked(string) {}
