package yunikorn

import (
	"go/build"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/snag/snag/props/internal/rule"
	"github.com/snag/snag/props/internal/worlds/quotaworld"
	"github.com/snag/snag/props/scenario"
)

func TestSourcesAreReadAsPeopleWriteThem(t *testing.T) {
	for _, text := range []string{"v1.9.0", "1.9.0", "V1.9", " 1.9 "} {
		got, err := parseSource(text)
		require.NoError(t, err, text)
		assert.Equal(t, source{version: "v1.9.0"}, got, text)
	}
	checkout, other := t.TempDir(), t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(checkout, "go.mod"), []byte("// licence\r\nmodule "+module+"\r\n"), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(other, "go.mod"), []byte("module example.com/other\n"), 0o600))
	got, err := parseSource(checkout)
	require.NoError(t, err)
	assert.Equal(t, source{dir: checkout}, got)
	for text, want := range map[string]string{"v1.5.0": "too old", "newest": "neither a YuniKorn version", other: "holds the module example.com/other"} {
		_, err := parseSource(text)
		assert.ErrorContains(t, err, want)
	}
}

func TestTheMapOrderPatchFitsThisGo(t *testing.T) {
	_, err := writeOverlay(build.Default.GOROOT, t.TempDir())
	require.NoError(t, err)
	_, err = writeOverlay(t.TempDir(), t.TempDir())
	require.ErrorIs(t, err, errNoAnchor)
}

func TestUsersTextStaysTextInAGoTest(t *testing.T) {
	const odd = "a\"}\nfunc Injected() {}\n//"
	s, err := scenario.Parse("", strings.NewReader("quota: {}\nsteps: [{request: {ask: 1, app: 1, queue: root.default, size: {gpu: 1}}}]"))
	require.NoError(t, err)
	s.Steps[0].Request.User = odd
	files := attachTest("f", rule.PlayLocally(s, quotaworld.World.Reference), rule.Violation{Rule: "user-limit", Kind: "kind", Message: odd})
	file, err := parser.ParseFile(token.NewFileSet(), "", files["f_test.go"], parser.SkipObjectResolution)
	require.NoError(t, err)
	assert.NotContains(t, string(files["f_test.go"]), "\nfunc Injected")
	for _, imported := range file.Imports {
		assert.NotContains(t, imported.Path.Value, "snag")
	}
}
