package hunt

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestChangesNameFilesBeforeTheirDirectories(t *testing.T) {
	before := files{"./": {modified: 1}, "a.go": {size: 1}, "gone.txt": {size: 1}, "testdata/": {modified: 1}}
	require.Empty(t, before.changes(before))
	after := files{"./": {modified: 2}, "a.go": {size: 1}, "new.txt": {modified: 2}, "testdata/": {modified: 2}}
	require.Equal(t, []string{"gone.txt", "new.txt", "testdata/"}, before.changes(after), "in testdata a file came and went")
}
