//go:build unix

package gotest

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestARunGetsNothingThatAnotherLeftInItsDirectory(t *testing.T) {
	for name, spoil := range map[string]func(dir string) error{
		"untouched": func(string) error { return nil },
		"a file":    func(dir string) error { return os.WriteFile(filepath.Join(dir, "lock"), nil, 0o600) },
		"read-only": func(dir string) error { return os.Chmod(dir, 0o500) },
		"removed":   os.Remove,
	} {
		t.Run(name, func(t *testing.T) {
			dirs := tempDirs{root: t.TempDir()}
			used, err := dirs.take()
			require.NoError(t, err)
			require.NoError(t, spoil(*used))
			dirs.giveBack(used)

			next, err := dirs.take()
			require.NoError(t, err)
			left, err := os.ReadDir(*next)
			require.NoError(t, err)
			require.Empty(t, left)
			info, err := os.Stat(*next)
			require.NoError(t, err)
			require.Equal(t, os.FileMode(0o700), info.Mode().Perm())

			concurrent, err := dirs.take()
			require.NoError(t, err)
			require.NotEqual(t, *next, *concurrent)
		})
	}
}
