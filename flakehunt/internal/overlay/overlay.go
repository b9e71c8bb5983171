// Package overlay puts Go's nondeterminism under one environment variable, by
// building unmodified tests against a patched copy of the user's own standard
// library. Each feature is a pair of files: NAME.go lists its patches, and
// NAME.hook.go holds the code that they call.
package overlay

import (
	"cmp"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/snag/snag/flakehunt/internal/vary"
)

//go:embed *.hook.go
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

func patchLibrary(stock fs.FS) (Overlay, error) {
	library, err := openLibrary(stock)
	if err != nil {
		return Overlay{}, err
	}
	if err := library.apply(lineage); err != nil {
		return Overlay{}, err
	}
	var overlay Overlay
	for _, f := range features {
		err := library.apply(f.patchSet)
		switch {
		case err == nil:
		case f.loss == "":
			overlay.Off = append(overlay.Off, f.source)
			overlay.Warnings = append(overlay.Warnings, fmt.Sprintf("%s is not varied: its patch does not fit this Go version (%v)", f.source, err))
		default:
			overlay.Warnings = append(overlay.Warnings, fmt.Sprintf("cannot see %s: the patch does not fit this Go version (%v)", f.loss, err))
		}
	}
	overlay.Files = library.patched
	return overlay, addHooks(overlay.Files)
}

var (
	packageClause = regexp.MustCompile(`(?m)^package (\w+)`)
	// The ignore tag only keeps a hook file out of this package.
	dropIgnoreTag = strings.NewReplacer("//go:build ignore && ", "//go:build ", "//go:build ignore\n", "\n")
)

// nestedPackages has the paths of the packages with hooks that are not at the top of the library.
var nestedPackages = map[string]string{"ecdsa": "crypto/ecdsa", "maps": "internal/runtime/maps", "poll": "internal/poll"}

// addHooks puts each hook file into the standard package that its package clause names.
func addHooks(files map[string]string) error {
	entries, err := hooks.ReadDir(".")
	if err != nil {
		return err
	}
	for _, entry := range entries {
		text, err := hooks.ReadFile(entry.Name())
		if err != nil {
			return err
		}
		pkg := string(packageClause.FindSubmatch(text)[1])
		files[cmp.Or(nestedPackages[pkg], pkg)+"/flakehunt_"+strings.TrimSuffix(entry.Name(), ".hook.go")+".go"] = dropIgnoreTag.Replace(string(text))
	}
	return nil
}
