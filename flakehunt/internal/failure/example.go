package failure

import (
	"regexp"

	"github.com/snag/snag/flakehunt/internal/srcfile"
)

var exampleParts = regexp.MustCompile(`^func (\w+)\(|^\s*// (?i:(?:unordered )?output:)`)

// ExampleLine is the comment that holds an example's expected output. The testing package names no line when that differs.
func ExampleLine(tree *srcfile.Tree, example string) (found srcfile.Line) {
	function := ""
	for line, parts := range tree.Search(exampleParts) {
		if parts[1] != "" {
			function = parts[1]
		} else if function == example {
			found = line
		}
	}
	return found
}
