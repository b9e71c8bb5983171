package changed

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestATestChangesWithWhatItNames(t *testing.T) {
	b := Base{root: resolve(t.TempDir()), copyRoot: t.TempDir()}
	require.NoError(t, os.WriteFile(filepath.Join(b.copyRoot, "old_test.go"), []byte(`package a
var rows = []int{1}
type suite struct{}
func (*suite) TestPart() {}
func check() { _ = rows }
func TestRows() { check() }
func TestSuite() { run(&suite{}) }
func TestSame() { a(); b() }
func Example() {
	// Output: a
}
`), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(b.root, "moved_test.go"), []byte(`package a
var rows = []int{1, 2}
type suite struct{}
func (*suite) TestPart() { more() }
func check() { _ = rows }
func TestRows() { check() }
func TestSuite() { run(&suite{}) }
// TestSame only has a comment and another layout.
func TestSame() {
	a()

	b()
}
func TestNew() {}
func Example() {
	// Output: b
}
`), 0o600))
	isNew, isChanged := b.Tests(b.root)
	for test, want := range map[string][2]bool{"TestRows": {false, true}, "TestSuite": {false, true}, "TestSame": {false, false}, "TestNew": {true, true}, "Example": {false, true}} {
		require.Equal(t, want, [2]bool{isNew[test], isChanged[test]}, "whether %s is new, and whether it changed", test)
	}
}
