//go:build !linux

package process

import "syscall"

func dieWithParent(*syscall.SysProcAttr) {}

// KillStrays does nothing: only Linux shows other processes' environments.
func KillStrays(string) {}
