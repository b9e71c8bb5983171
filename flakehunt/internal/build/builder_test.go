package build

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/snag/snag/flakehunt/internal/overlay"
)

// overlayOf prepares an overlay as a new hunt would, and returns each replaced path's new text.
func overlayOf(t *testing.T, toolchain Toolchain) map[string]string {
	t.Helper()
	b := Builder{Toolchain: toolchain, Scratch: t.TempDir()}
	_, err := b.PrepareOverlay("")
	require.NoError(t, err)
	text, err := os.ReadFile(b.overlay)
	require.NoError(t, err)
	var manifest struct{ Replace map[string]string }
	require.NoError(t, json.Unmarshal(text, &manifest))
	for path, replacement := range manifest.Replace {
		text, err := os.ReadFile(replacement)
		require.NoError(t, err)
		manifest.Replace[path] = string(text)
	}
	return manifest.Replace
}

// Go caches the patched library by its text alone, yet the cached code holds the files' paths.
func TestACachedOverlayNeverHoldsAnotherPath(t *testing.T) {
	installed, err := Open(t.Context(), ".")
	require.NoError(t, err)
	if !overlay.Supported(installed.GOOS, installed.GOARCH) {
		t.Skip("no overlay on this platform")
	}
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	downloaded := installed
	downloaded.GOMODCACHE = t.TempDir()
	downloaded.GOROOT = filepath.Join(downloaded.GOMODCACHE, "toolchain")
	require.NoError(t, os.Symlink(installed.GOROOT, downloaded.GOROOT))

	first := overlayOf(t, downloaded)
	require.NotEmpty(t, first)
	require.True(t, maps.Equal(first, overlayOf(t, downloaded)), "a second hunt must patch the same paths with the same text")
	elsewhere := slices.Collect(maps.Values(overlayOf(t, installed)))
	for path, text := range first {
		require.NotContains(t, path, downloaded.GOMODCACHE, "the go command refuses overlays in the module cache")
		require.False(t, slices.Contains(elsewhere, text), "%s has the same text, and so the same cache key, under two roots", path)
	}
}

func TestTheBinaryIsNamedAsGoTestNamesIt(t *testing.T) {
	for importPath, want := range map[string]string{
		"example.com/tool": "tool.test", "example.com/tool/v2": "tool.test", "example.com/tool/v10": "tool.test",
		"example.com/api/v1": "v1.test", "gopkg.in/yaml.v3": "yaml.v3.test", "v2": "v2.test",
	} {
		require.Equal(t, want, Package{ImportPath: importPath, Name: "other", Dir: "/checkout"}.binaryName())
	}
	require.Equal(t, "x.test", Package{ImportPath: "command-line-arguments", Name: "x", Files: []string{"a_test.go"}}.binaryName())
}

func TestCoverageFlagsAreAdaptedToEachVariant(t *testing.T) {
	for _, b := range []*Builder{
		{Flags: []string{"-covermode=count", "-coverpkg=all"}},
		{Toolchain: Toolchain{GOFLAGS: "-covermode=count -coverpkg=all"}},
	} {
		args := func(variant Variant) []string {
			return b.command(t.Context(), variant, "overlay.json", "out", Package{}).Args
		}
		require.NotContains(t, args(Variant{}), "-covermode=atomic")
		require.NotContains(t, args(Variant{}), "-coverpkg=")
		require.Contains(t, args(Variant{Race: true}), "-covermode=atomic")
		require.Contains(t, args(Variant{Overlay: true}), "-coverpkg=")
	}
	uncovered := new(Builder).command(t.Context(), Variant{Overlay: true, Race: true}, "overlay.json", "out", Package{})
	require.NotContains(t, uncovered.String(), "-cover", "either flag would turn coverage on")
}

func TestTheUsersOverlayIsRelativeToTheGoCommandsDirectory(t *testing.T) {
	toolchain := Toolchain{Dir: t.TempDir()}
	require.NoError(t, os.WriteFile(filepath.Join(toolchain.Dir, "o.json"), []byte(`{"Replace": {"a.go": "b.go"}}`), 0o644))
	replace := map[string]string{}
	require.NoError(t, toolchain.readOverlay("o.json", replace))
	require.Equal(t, map[string]string{"a.go": "b.go"}, replace)
}

func TestSourceDigestFollowsTheCodeAndNotTheCheckout(t *testing.T) {
	digest := func(changed map[string]string) string {
		files := map[string]string{
			"go.mod":      "module m\n",
			"a/a_test.go": "package a\nimport _ \"m/b\"\n",
			"b/b.go":      "package b\n",
		}
		maps.Copy(files, changed)
		toolchain := Toolchain{Dir: t.TempDir()}
		for name, text := range files {
			path := filepath.Join(toolchain.Dir, name)
			require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
			require.NoError(t, os.WriteFile(path, []byte(text), 0o644))
		}
		sum, err := toolchain.SourceDigest(t.Context(), nil, []string{"./a"})
		require.NoError(t, err)
		return sum
	}
	original := digest(nil)
	require.Equal(t, original, digest(map[string]string{"b/b.go": "package b\r\n", "a/0.json": "{}", "c/c.go": "package c"}),
		"line endings, a shard's report and a package that is not imported make no difference")
	require.NotEqual(t, original, digest(map[string]string{"b/b.go": "package b\nvar X int\n"}), "an imported package changed")
	require.NotEqual(t, original, digest(map[string]string{"a/x_test.go": "package a_test\n"}), "a test file was added")
}
