package hunt

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

type fileState struct{ size, modified int64 }

// files is the state of a package's directory, by relative path; a directory's path ends in a slash.
type files map[string]fileState

// snapshot leaves out other packages' directories, hidden ones, and wherever our own output goes. It is empty if dir is "".
func snapshot(dir string) files {
	const most = 50_000
	if dir == "" {
		return files{}
	}
	stdout, _ := os.Stdout.Stat()
	stderr, _ := os.Stderr.Stat()
	state := files{}
	_ = fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, _ error) error {
		if entry == nil || len(state) >= most {
			return fs.SkipAll
		}
		if entry.IsDir() && path != "." && belongsElsewhere(dir, path) {
			return fs.SkipDir
		}
		if entry.IsDir() {
			path += "/"
		}
		if info, err := entry.Info(); err == nil && !os.SameFile(info, stdout) && !os.SameFile(info, stderr) {
			state[path] = fileState{info.Size(), info.ModTime().UnixNano()}
		}
		return nil
	})
	return state
}

func belongsElsewhere(dir, path string) bool {
	if slices.Contains(strings.Split(path, "/"), "testdata") {
		return false
	}
	name := filepath.Base(path)
	sources, _ := fs.Glob(os.DirFS(filepath.Join(dir, path)), "*.go")
	return len(sources) > 0 || strings.HasPrefix(name, ".") || name == "vendor" || name == "node_modules"
}

// changes lists what differs. A directory is listed only if nothing in it is: then a file came and went.
func (before files) changes(after files) []string {
	both := maps.Clone(before)
	maps.Copy(both, after)
	var changed []string
	for _, path := range slices.Sorted(maps.Keys(both)) {
		if before[path] != after[path] {
			changed = append(changed, path)
		}
	}
	all := slices.Clone(changed)
	return slices.DeleteFunc(changed, func(path string) bool {
		return strings.HasSuffix(path, "/") && slices.ContainsFunc(all, func(other string) bool {
			return other != path && strings.HasPrefix(other, strings.TrimPrefix(path, "./"))
		})
	})
}
