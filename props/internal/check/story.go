package check

import (
	"fmt"
	"strings"

	"github.com/snag/snag/props/internal/rule"
)

// Where names the step that went wrong.
func Where(v rule.Violation) string {
	if v.Step < 0 {
		return "the setup"
	}
	return fmt.Sprintf("step %d", v.Step+1)
}

func (f Finding) headline() string { return fmt.Sprintf("Rule %s: %s.", f.Rule, f.Title()) }

// Story heads the finding's file: the rule, and how it was broken.
func (f Finding) Story() string {
	lines := []string{f.headline()}
	if f.Explanation != "" {
		lines = append(lines, Wrap(f.Explanation))
	}
	lines = append(lines, Wrap(fmt.Sprintf("At %s: %s", Where(f.Violation), f.Message)))
	if len(f.Matters) > 0 {
		lines = append(lines, Wrap("Values that matter: "+ListPaths(f.Matters)+"."))
	}
	return strings.Join(lines, "\n")
}

// ListPaths shortens the paths of Matters for a reader: "capacity.memory; step 2: period, intervals.1.{from,to}".
func ListPaths(paths []string) string {
	var groups []string
	for len(paths) > 0 {
		group, _, _ := splitPath(paths[0])
		var entries []string
		for len(paths) > 0 {
			nextGroup, parent, _ := splitPath(paths[0])
			if nextGroup != group {
				break
			}
			var keys []string
			for ; len(paths) > 0; paths = paths[1:] {
				g, p, key := splitPath(paths[0])
				if g != group || p != parent {
					break
				}
				keys = append(keys, key)
			}
			if len(keys) > 1 && parent != "" {
				keys = []string{"{" + strings.Join(keys, ",") + "}"}
			}
			entries = append(entries, parent+strings.Join(keys, ", "))
		}
		groups = append(groups, group+strings.Join(entries, ", "))
	}
	return strings.Join(groups, "; ")
}

// splitPath turns "steps.2.add.intervals.1.to" into "step 2: ", "intervals.1." and "to".
func splitPath(path string) (group, parent, key string) {
	names := strings.Split(path, ".")
	if names[0] == "steps" {
		group, names = "step "+names[1]+": ", names[2:]
	}
	key = names[len(names)-1]
	return group, strings.TrimSuffix(strings.Join(names[min(1, len(names)-1):], "."), key), key
}

// Wrap breaks long lines at spaces.
func Wrap(text string) string {
	const width = 108
	var lines []string
	for line := range strings.SplitSeq(text, "\n") {
		for len(line) > width {
			cut := strings.LastIndexByte(line[:width], ' ')
			if cut <= 0 {
				break
			}
			lines, line = append(lines, line[:cut]), line[cut+1:]
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}
