package external

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/snag/snag/flakehunt/internal/srcfile"
)

var (
	jvmFrame    = regexp.MustCompile(`at (?:\S*/)?([\w.$]+)\.[^.(]+\((\w+\.\w+):(\d+)\)`)
	pythonFrame = regexp.MustCompile(`(?m)^(\S+\.py):(\d+): `)
)

// locate finds the line where a test failed, in a JVM stack trace or a pytest
// traceback, if that is in a file under the working directory.
func locate(tree *srcfile.Tree, class, output string) srcfile.Line {
	for _, frame := range jvmFrame.FindAllStringSubmatch(output, -1) {
		if frame[1] != class && !strings.HasPrefix(frame[1], class+"$") {
			continue
		}
		folder := path.Dir(strings.ReplaceAll(frame[1], ".", "/"))
		files, _ := doublestar.Glob(os.DirFS("."), path.Join("**/src/**", folder, frame[2]), doublestar.WithNoFollow())
		if len(files) == 1 {
			return existingLine(tree, files[0], frame[3])
		}
	}
	for _, frame := range slices.Backward(pythonFrame.FindAllStringSubmatch(output, -1)) {
		if filepath.IsLocal(frame[1]) && !strings.Contains(frame[1], "site-packages") {
			return existingLine(tree, frame[1], frame[2])
		}
	}
	return srcfile.Line{}
}

func existingLine(tree *srcfile.Tree, file, number string) srcfile.Line {
	line := srcfile.Line{File: filepath.Join(tree.Module, file)}
	line.Number, _ = strconv.Atoi(number)
	if tree.Excerpt(line).Lines == nil {
		return srcfile.Line{}
	}
	return line
}
