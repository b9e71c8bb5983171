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
