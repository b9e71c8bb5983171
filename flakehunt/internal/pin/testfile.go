package pin

import (
	_ "embed" // for the test file's text
	"errors"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

//go:embed pins_test.go.txt
var testFileText string

// SaveTest writes into dir a Go test that replays the pins there, unless dir has one or is outside the module.
// It returns the new file's path, or "".
func SaveTest(dir, module string) (string, error) {
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	inModule, inErr := filepath.Rel(module, absolute)
	root, rootErr := filepath.Rel(absolute, module)
	if inErr != nil || rootErr != nil || !filepath.IsLocal(inModule) {
		return "", nil //nolint:nilerr // Rel fails for a path on another volume, which is outside too.
	}
	name, hasTest, err := goPackageIn(dir)
	if err != nil || hasTest {
		return "", err
	}
	text := strings.NewReplacer("PACKAGE", name, `"MODULE_ROOT"`, strconv.Quote(filepath.ToSlash(root))).Replace(testFileText)
	path := filepath.Join(dir, "flakehunt_pins_test.go")
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return "", err
	}
	_, err = file.WriteString(text)
	return path, errors.Join(err, file.Close())
}

// goPackageIn returns the package that a new test file in dir must have, and whether a test there replays the pins already.
func goPackageIn(dir string) (name string, hasTest bool, err error) {
	entries, err := os.ReadDir(dir)
	name = "regressions"
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != ".go" {
			continue
		}
		text, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		if err != nil {
			return "", false, err
		}
		hasTest = hasTest || strings.Contains(string(text), "func TestFlakehuntPins(") || strings.Contains(string(text), ".ReplayPins(")
		// A file with a build constraint, such as a generator, may be of another package.
		file, err := parser.ParseFile(token.NewFileSet(), entry.Name(), text, parser.PackageClauseOnly)
		if err == nil && (name == "regressions" || !strings.Contains(string(text[:file.Package]), "//go:build")) {
			name = file.Name.Name
		}
	}
	return name, hasTest, err
}
