// Package process stops what a test leaves behind: descendants and temporary files.
package process

import (
	"io/fs"
	"os"
	"path/filepath"
)

// RemoveAll removes a temporary directory even if a test made parts of it read-only.
func RemoveAll(dir string) {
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
