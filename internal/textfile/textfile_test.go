package textfile_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/snag/snag/internal/textfile"
)

func TestReadGivesTheSameTextWhateverTheMark(t *testing.T) {
	for name, saved := range map[string]string{
		"plain":    "a: é",
		"utf-8":    "\xef\xbb\xbfa: é",
		"utf-16le": "\xff\xfea\x00:\x00 \x00\xe9\x00",
	} {
		path := filepath.Join(t.TempDir(), name)
		require.NoError(t, os.WriteFile(path, []byte(saved), 0o644))
		text, err := textfile.Read(path)
		require.NoError(t, err, name)
		require.Equal(t, "a: é", string(text), name)
	}
}
