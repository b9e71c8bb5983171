package build

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"

	"github.com/snag/snag/flakehunt/internal/probe"
)

// probeOverlay writes into dir an overlay that also marks the package's statements, and returns its path.
func (b *Builder) probeOverlay(pkg Package, dir string) (string, error) {
	marked, err := probe.Instrument(pkg.Dir)
	if err != nil {
		return "", err
	}
	replace := maps.Clone(b.replaced)
	for path, text := range marked {
		if _, replacedByUser := replace[path]; replacedByUser {
			continue
		}
		replace[path] = filepath.Join(dir, filepath.Base(path))
		if err := os.WriteFile(replace[path], text, 0o600); err != nil {
			return "", err
		}
	}
	text, err := json.Marshal(struct{ Replace map[string]string }{replace})
	if err != nil {
		return "", err
	}
	manifest := filepath.Join(dir, "overlay.json")
	return manifest, os.WriteFile(manifest, text, 0o600)
}
