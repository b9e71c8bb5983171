// Package overlay puts Go's nondeterminism under one environment variable, by
// building unmodified tests against a patched copy of the user's own standard
// library. patches.go lists the changes, and _hooks holds the code that they call.
package overlay

import (
	"embed"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/snag/snag/flakehunt/internal/vary"
)

//go:embed _hooks/*/*.go
var hooks embed.FS

// Overlay is the patched standard library.
type Overlay struct {
	// Files maps a path under GOROOT/src to its new text.
	Files map[string]string
	// Off lists the sources whose patches did not fit; Warnings say why, and what else is lost.
	Off      vary.Sources
	Warnings []string
}

// Supported reports whether the hooks run on a platform: they follow frame pointers and read a Unix environment.
func Supported(goos, goarch string) bool {
	return (goos == "linux" || goos == "darwin") && (goarch == "amd64" || goarch == "arm64")
}

// Patch makes the overlay for the library in goroot. It fails only if no hook can work there.
func Patch(goroot string) (Overlay, error) {
	overlay, err := patchLibrary(os.DirFS(filepath.Join(goroot, "src")))
	// The compiler records an overlaid file's whole path, but Go's build cache ignores where GOROOT is. Without
	// this line, a build from another place would be reused, and the hooks would take the library for the user's code.
	for name := range overlay.Files {
		overlay.Files[name] += fmt.Sprintf("\n// Patched in %q.\n", goroot)
	}
	return overlay, err
}

func patchLibrary(library fs.FS) (Overlay, error) {
	files, err := apply(library, map[string]string{}, foundation)
	if err != nil {
		return Overlay{}, err
	}
	overlay := Overlay{Files: files}
	for _, g := range groups {
		patched, err := apply(library, overlay.Files, g.patches)
		switch {
		case err == nil:
			overlay.Files = patched
		case g.source != "":
			overlay.Off = append(overlay.Off, g.source)
			overlay.Warnings = append(overlay.Warnings, fmt.Sprintf("%s is not varied: its patch does not fit this Go version (%v)", g.source, err))
		default:
			overlay.Warnings = append(overlay.Warnings, fmt.Sprintf("cannot see %s: the patch does not fit this Go version (%v)", g.loss, err))
		}
	}
	return overlay, addHooks(overlay.Files)
}

// apply returns files with all the patches in, and leaves its argument as it was.
func apply(library fs.FS, files map[string]string, patches []patch) (map[string]string, error) {
	files = maps.Clone(files)
	for _, p := range patches {
		name := p.files[max(0, slices.IndexFunc(p.files, func(name string) bool {
			_, err := fs.Stat(library, name)
			return err == nil
		}))]
		if _, read := files[name]; !read {
			text, err := fs.ReadFile(library, name)
			if err != nil {
				return nil, err
			}
			files[name] = string(text)
		}
		if n := strings.Count(files[name], p.anchor); n != 1 {
			return nil, fmt.Errorf("%s holds %q %d times, not once", name, p.anchor, n)
		}
		files[name] = strings.Replace(files[name], p.anchor, strings.ReplaceAll(p.replacement, "@", p.anchor), 1)
	}
	return files, nil
}

func addHooks(files map[string]string) error {
	for pkg, signatures := range imports {
		var text strings.Builder
		fmt.Fprintf(&text, "package %s\n\nimport _ \"unsafe\"\n", path.Base(strings.TrimSuffix(pkg, "/v2")))
		for _, signature := range signatures {
			name, _, _ := strings.Cut(signature, "(")
			fmt.Fprintf(&text, "\n//go:linkname %s runtime.%[1]s\nfunc %s\n", name, signature)
		}
		files[pkg+"/flakehunt_imports.go"] = text.String()
	}
	return fs.WalkDir(hooks, "_hooks", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := hooks.ReadFile(name)
		files[path.Base(path.Dir(name))+"/flakehunt_"+entry.Name()] = string(text)
		return err
	})
}
