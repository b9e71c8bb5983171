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

	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/internal/textfile"
)

var (
	jvmFrame    = regexp.MustCompile(`at (?:\S*/)?([\w.$]+)\.[^.(]+\((\w+\.\w+):(\d+)\)`)
	pythonFrame = regexp.MustCompile(`(?m)^(\S+\.py):(\d+): `)
)

// locate finds the line where a test failed, in a JVM stack trace or a pytest
// traceback, if that is in a file under the working directory.
func locate(class, output string) (string, report.Excerpt) {
	for _, frame := range jvmFrame.FindAllStringSubmatch(output, -1) {
		if frame[1] != class && !strings.HasPrefix(frame[1], class+"$") {
			continue
		}
		folder := path.Dir(strings.ReplaceAll(frame[1], ".", "/"))
		files, _ := doublestar.Glob(os.DirFS("."), path.Join("**/src/**", folder, frame[2]), doublestar.WithNoFollow())
		if len(files) == 1 {
			return excerpt(files[0], frame[3])
		}
	}
	for _, frame := range slices.Backward(pythonFrame.FindAllStringSubmatch(output, -1)) {
		if filepath.IsLocal(frame[1]) && !strings.Contains(frame[1], "site-packages") {
			return excerpt(frame[1], frame[2])
		}
	}
	return "", report.Excerpt{}
}

func excerpt(file, number string) (string, report.Excerpt) {
	const around = 3
	text, err := textfile.Read(file)
	lines := strings.Split(strings.TrimRight(strings.ReplaceAll(string(text), "\r\n", "\n"), "\n"), "\n")
	line, _ := strconv.Atoi(number)
	if err != nil || line < 1 || line > len(lines) {
		return "", report.Excerpt{}
	}
	first := max(1, line-around)
	return file + ":" + number, report.Excerpt{FirstLine: first, Lines: lines[first-1 : min(len(lines), line+around)]}
}
