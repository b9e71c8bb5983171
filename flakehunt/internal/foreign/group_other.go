//go:build !unix

package foreign

import "os/exec"

// runInGroup runs cmd. Without process groups, its descendants are left alone.
func runInGroup(cmd *exec.Cmd) error { return cmd.Run() }
