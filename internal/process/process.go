// Package process starts a program so that it can be stopped together with all
// that it starts. Ctrl-C reaches only the caller: in the program it would look like a crash.
package process

import (
	"os/exec"
	"sync"
)

// A Group is a started command and its descendants. It is safe for concurrent use.
type Group struct {
	cmd     *exec.Cmd
	killAll func() (anyLeft bool)
}

// Start starts cmd in a new group. The caller waits for cmd, and must call Kill.
//
// If this process is killed outright, Windows ends the whole group, Linux only
// the command itself, and other systems nothing.
func Start(cmd *exec.Cmd) (*Group, error) { return newGroup(cmd, start) }

// StartGuarded is Start, except that the whole group ends with this process on
// every system. On Unix that costs a second process.
func StartGuarded(cmd *exec.Cmd) (*Group, error) { return newGroup(cmd, startGuarded) }

func newGroup(cmd *exec.Cmd, start func(*exec.Cmd) (func() bool, error)) (*Group, error) {
	killAll, err := start(cmd)
	if err != nil {
		return nil, err
	}
	return &Group{cmd: cmd, killAll: sync.OnceValue(killAll)}, nil
}

// Kill stops the group without waiting for it. For a group from Start on Unix, it
// reports whether any process was still in it. Later calls repeat the first one's answer.
func (g *Group) Kill() (anyLeft bool) {
	anyLeft = g.killAll()
	_ = g.cmd.Process.Kill() // in case it left its group
	return anyLeft
}
