package yunikorn

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// YuniKorn breaks ties by the order of maps. The adapter is built against a copy of a few files of Go's
// runtime, in which that order depends only on what was done to the map. A scenario then has one answer.

// A patch replaces an anchor in the first of some files that has it. Go has moved some from release to release.
type patch struct {
	files               []string
	anchor, replacement string
}

var hashKeyFiles = []string{"runtime/alg.go", "internal/runtime/maps/runtime_alg.go"}

var fixedOrder = []patch{
	// A map's seed, and the place at which an iteration starts.
	{[]string{"runtime/rand.go"}, "func maps_rand() uint64 {\n\treturn rand()", "func maps_rand() uint64 {\n\treturn 0"},
	// The keys of the hash functions, with and without AES instructions.
	{hashKeyFiles, "key[i] = bootstrapRand()", "key[i] = uint64(i+1) * 0x9e3779b97f4a7c15"},
	{hashKeyFiles, "key[i] = uintptr(bootstrapRand())", "key[i] = uintptr(uint64(i+1) * 0x9e3779b97f4a7c15)"},
}

var errNoAnchor = errors.New("the patch that fixes the order of maps does not fit this Go version")

// writeOverlay writes the patched files into dir, and returns the file for go's -overlay flag.
func writeOverlay(goroot, dir string) (string, error) {
	replace := map[string]string{}
	for _, p := range fixedOrder {
		if err := p.apply(goroot, dir, replace); err != nil {
			return "", err
		}
	}
	text, err := json.Marshal(struct{ Replace map[string]string }{replace})
	if err != nil {
		return "", err
	}
	path := filepath.Join(dir, "overlay.json")
	return path, os.WriteFile(path, text, 0o666)
}

// apply adds to replace, which maps each file of the library to its patched copy.
func (p patch) apply(goroot, dir string, replace map[string]string) error {
	for _, name := range p.files {
		stock := filepath.Join(goroot, "src", name)
		text, err := os.ReadFile(cmp.Or(replace[stock], stock))
		if err != nil || strings.Count(string(text), p.anchor) != 1 {
			continue
		}
		replace[stock] = filepath.Join(dir, strings.ReplaceAll(name, "/", "_")+".txt")
		return os.WriteFile(replace[stock], []byte(strings.Replace(string(text), p.anchor, p.replacement, 1)), 0o666)
	}
	return fmt.Errorf("%w: %q is not in %s", errNoAnchor, p.anchor, strings.Join(p.files, " or "))
}
