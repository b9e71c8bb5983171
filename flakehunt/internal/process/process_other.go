//go:build !unix

package process

import "os/exec"

// Isolate does nothing where there are no process groups.
func Isolate(*exec.Cmd) {}

// Quit kills the command: there is no signal that asks for its goroutines.
func Quit(cmd *exec.Cmd) { _ = cmd.Process.Kill() }

// Kill stops the command itself, and reports whether it was still running.
func Kill(cmd *exec.Cmd) bool { return cmd.Process.Kill() == nil }
