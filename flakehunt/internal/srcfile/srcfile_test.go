package srcfile_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/snag/snag/flakehunt/internal/srcfile"
)

func identityOf(t *testing.T, text string, number int) string {
	t.Helper()
	tree := &srcfile.Tree{Dir: t.TempDir()}
	require.NoError(t, os.WriteFile(filepath.Join(tree.Dir, "a_test.go"), []byte("func TestA(t *testing.T) {\n"+text), 0o600))
	return tree.Identity(srcfile.Line{File: "a_test.go", Number: 1 + number})
}

func TestAnErrorCheckKeepsItsIdentityWhenAnotherIsAddedAbove(t *testing.T) {
	const dial, read = "err := dial()\nif err != nil {\nt.Fatal(err)\n}\n", "_, err = read()\nif err != nil {\nt.Fatal(err)\n}\n"
	require.Equal(t, identityOf(t, read, 3), identityOf(t, dial+read, 7))
	require.NotEqual(t, identityOf(t, dial+read, 3), identityOf(t, dial+read, 7))
	require.NotEqual(t, identityOf(t, read+read, 3), identityOf(t, read+read, 7))
}
