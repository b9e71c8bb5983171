package external

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/snag/snag/flakehunt/internal/junit"
)

// files are the result files that exist at one moment.
type files map[string]fs.FileInfo

// resultFiles expands the patterns. A folder stands for the XML files in it.
func (s *Suite) resultFiles(worker int) (files, error) { return s.filesMatching(s.Results, worker) }

// unmatchedPatterns lists those that match no file, as a misspelt one does.
func (s *Suite) unmatchedPatterns(worker int) []string {
	return slices.DeleteFunc(slices.Clone(s.Results), func(pattern string) bool {
		found, _ := s.filesMatching([]string{pattern}, worker)
		return len(found) > 0
	})
}

func (*Suite) filesMatching(patterns []string, worker int) (files, error) {
	number := strconv.Itoa(worker)
	withWorker := strings.NewReplacer("${"+workerVariable+"}", number, "$"+workerVariable, number)
	found := files{}
	for _, pattern := range patterns {
		pattern = withWorker.Replace(pattern)
		if info, err := os.Stat(pattern); err == nil && info.IsDir() {
			pattern = filepath.Join(pattern, "*.xml")
		}
		paths, err := doublestar.FilepathGlob(pattern, doublestar.WithFilesOnly(), doublestar.WithNoFollow())
		if err != nil {
			return nil, fmt.Errorf("-results %s: %w", pattern, err)
		}
		for _, path := range paths {
			if info, err := os.Stat(path); err == nil {
				found[path] = info
			}
		}
	}
	return found, nil
}

// waitForClockTick lets the file system's coarse clock move on, so that rewriting a file changes its time.
func (f files) waitForClockTick() {
	for _, info := range f {
		tick := 20 * time.Millisecond
		if info.ModTime().Nanosecond() == 0 {
			tick = 2 * time.Second
		}
		age := time.Since(info.ModTime())
		if age >= 0 {
			time.Sleep(tick - age)
		}
	}
}

// readNewerThan reads the files that a run wrote. Those left by earlier runs are ignored, never deleted.
// It also lists those that are XML of another kind.
func (f files) readNewerThan(stale files) (results []junit.Result, otherXML []string, err error) {
	var problems []error
	for _, path := range slices.Sorted(maps.Keys(f)) {
		old, existed := stale[path]
		if existed && old.ModTime().Equal(f[path].ModTime()) && old.Size() == f[path].Size() {
			continue
		}
		some, err := readFile(path, junit.Read)
		if err == nil {
			some, err = markTestNGRetries(some, filepath.Dir(path))
		}
		switch name := filepath.Base(path); {
		case err == nil:
		case !errors.Is(err, junit.ErrOtherXML):
			problems = append(problems, fmt.Errorf("%s: %w", path, err))
		case name != "failsafe-summary.xml" && !strings.HasPrefix(name, "testng-"): // those repeat what the reports say
			otherXML = append(otherXML, path)
		}
		results = append(results, some...)
	}
	return results, otherXML, errors.Join(problems...)
}

func readFile(path string, read func(io.Reader) ([]junit.Result, error)) ([]junit.Result, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // read only
	return read(file)
}
