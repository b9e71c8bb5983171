package gotest

import (
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/snag/snag/flakehunt/internal/process"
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
	process.RemoveAll(*dir)
}
