// Package config reads .flakehunt.yaml, in which a team keeps its flags, the sources that single tests
// do without, and its quarantined tests.
package config

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/snag/snag/flakehunt/internal/vary"
	"github.com/snag/snag/internal/textfile"
)

// Version is the format that this program writes, and the newest that it reads.
const Version = 1

// FileName is the file's name in a module's root.
const FileName = ".flakehunt.yaml"

// Config is the file's content. The zero Config stands for no file.
type Config struct {
	// Path is the file's, and Root that of the module that its packages are relative to.
	Path, Root string
	// Flags come before those of the command line. They start on line FlagsLine.
	Flags     []string
	FlagsLine int

	Tests      []Exemption
	Quarantine []Quarantine
}

// Selector names a test, with its subtests, in a package.
type Selector struct {
	// Package is an import path, or a directory relative to the module's root.
	Package, Test string
	Line          int
}

// Exemption keeps some sources away from a test.
type Exemption struct {
	Selector
	Without vary.Sources
	Reason  string
}

// Quarantine keeps a test's flakes from failing the hunt, up to and including a day.
type Quarantine struct {
	Selector
	Owner, Reason string
	Until         time.Time
}

// PathFor is where the file of the module that holds dir is, or would be. Outside a module, that is in dir.
func PathFor(dir string) string {
	for root := dir; ; root = filepath.Dir(root) {
		if _, err := os.Stat(filepath.Join(root, "go.mod")); err == nil {
			return filepath.Join(root, FileName)
		}
		if root == filepath.Dir(root) {
			return filepath.Join(dir, FileName)
		}
	}
}

// Read opens a file.
func Read(file string) (Config, error) {
	text, err := textfile.Read(file)
	if err != nil {
		return Config{}, err
	}
	c, _, err := parse(text)
	if err != nil {
		return Config{}, fmt.Errorf("%s: %w", file, err)
	}
	c.Path, c.Root = file, filepath.Dir(file)
	return c, nil
}

// Place spells a line of the file, for a message.
func (c Config) Place(line int) string {
	return fmt.Sprintf("%s: line %d", filepath.Base(c.Path), line)
}

// ImportPath resolves a selector's package, given the path of the module in Root.
// A name such as "cache" or "internal/cache" is a directory if the module has it.
func (c Config) ImportPath(s Selector, modulePath string) string {
	name := path.Clean(strings.ReplaceAll(s.Package, `\`, "/"))
	if name == modulePath || strings.HasPrefix(name, modulePath+"/") {
		return name
	}
	_, err := os.Stat(filepath.Join(c.Root, filepath.FromSlash(name)))
	if err == nil || strings.HasPrefix(s.Package, ".") {
		return path.Join(modulePath, name)
	}
	return name
}
