package gotest

import (
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"sync/atomic"
)

// tempDirs lends each process an empty directory. One that comes back as it was lent is used again:
// on a journalling file system, making and removing it costs a fifth of a short run.
type tempDirs struct {
	root  string
	made  atomic.Int64
	spare sync.Pool
}

const tempMode = fs.ModeDir | 0o700

func (d *tempDirs) take() (*string, error) {
	if dir, ok := d.spare.Get().(*string); ok {
		return dir, nil
	}
	dir := filepath.Join(d.root, strconv.FormatInt(d.made.Add(1), 10))
	return &dir, os.Mkdir(dir, tempMode)
}

func (d *tempDirs) giveBack(dir *string) {
	if info, err := os.Lstat(*dir); err == nil && info.Mode() == tempMode {
		if left, err := os.ReadDir(*dir); err == nil && len(left) == 0 {
			d.spare.Put(dir)
			return
		}
	}
	removeAll(*dir)
}

// removeAll removes a temporary directory even if a test made parts of it read-only.
func removeAll(dir string) {
	if os.Remove(dir) == nil || os.RemoveAll(dir) == nil {
		return
	}
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	_ = os.RemoveAll(dir)
}
