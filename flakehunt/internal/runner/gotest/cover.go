package gotest

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"

	"golang.org/x/tools/cover"
)

// coverage adds up the coverage profiles of a hunt's runs.
type coverage struct {
	mu     sync.Mutex
	mode   string
	counts map[string]int // by a block's line in the profile, without its count
}

// add takes one process's profile, and removes the file. A process that crashed has written none.
func (c *coverage) add(file string) {
	profiles, err := cover.ParseProfiles(file)
	_ = os.Remove(file)
	if err != nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.counts == nil {
		c.counts = map[string]int{}
	}
	for _, profile := range profiles {
		if c.mode == "" { // the first run's, since the race build always counts
			c.mode = profile.Mode
		}
		for _, b := range profile.Blocks {
			c.counts[fmt.Sprintf("%s:%d.%d,%d.%d %d", profile.FileName, b.StartLine, b.StartCol, b.EndLine, b.EndCol, b.NumStmt)] += b.Count
		}
	}
}

// WriteCoverage writes the sum of all runs' profiles, as `go tool cover` reads it.
func (w *Workspace) WriteCoverage(out io.Writer) error {
	c := &w.coverage
	c.mu.Lock()
	defer c.mu.Unlock()
	mode := cmp.Or(c.mode, "set")
	var text strings.Builder
	fmt.Fprintln(&text, "mode:", mode)
	for _, block := range slices.Sorted(maps.Keys(c.counts)) {
		count := c.counts[block]
		if mode == "set" {
			count = min(count, 1)
		}
		fmt.Fprintln(&text, block, count)
	}
	_, err := io.WriteString(out, text.String())
	return err
}
