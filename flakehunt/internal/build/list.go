package build

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Package is one package that the patterns name.
type Package struct {
	ImportPath, Name, Dir string
	// Module is the root directory of the module with path ModulePath.
	Module, ModulePath string
	HasTests           bool
	// Rapid and Ginkgo say that the test binary holds the framework.
	Rapid, Ginkgo bool
	// Files is set if the command line named files instead of a package.
	Files []string
}

type listed struct {
	ImportPath, Name, Dir, ForTest string
	Match, Deps                    []string
	TestGoFiles, XTestGoFiles      []string
	Module                         *struct{ Path, Dir string }
	Error                          *struct{ Err string }
}

// List resolves the patterns. One that matches nothing is an error, even among others that do.
func (t Toolchain) List(ctx context.Context, flags, patterns []string) ([]Package, error) {
	out, err := t.output(ctx, slices.Concat(
		[]string{"list", "-e", "-test", "-json=ImportPath,Name,Dir,ForTest,Match,Deps,TestGoFiles,XTestGoFiles,Module,Error"},
		flags, []string{"--"}, patterns)...)
	if err != nil {
		return nil, err
	}
	var packages []Package
	index, matched := map[string]int{}, map[string]bool{}
	for decoder := json.NewDecoder(bytes.NewReader(out)); decoder.More(); {
		var l listed
		if err := decoder.Decode(&l); err != nil {
			return nil, fmt.Errorf("go list: %w", err)
		}
		i, isTestMain := index[strings.TrimSuffix(l.ImportPath, ".test")]
		if isTestMain && len(l.Match) == 0 {
			packages[i].Rapid = l.dependsOn("pgregory.net/rapid")
			packages[i].Ginkgo = l.dependsOn("github.com/onsi/ginkgo") || l.dependsOn("github.com/onsi/ginkgo/v2")
			continue
		}
		if l.ForTest != "" || len(l.Match) == 0 && l.Error == nil {
			continue
		}
		if l.Dir == "" && l.Error != nil {
			return nil, errors.New(strings.TrimSpace(l.Error.Err))
		}
		for _, pattern := range l.Match {
			matched[filepath.Clean(pattern)] = true
		}
		index[l.ImportPath] = len(packages)
		packages = append(packages, l.asPackage(patterns))
	}
	for _, pattern := range patterns {
		if !matched[filepath.Clean(pattern)] && (len(packages) == 0 || strings.Contains(pattern, "...")) {
			return nil, fmt.Errorf("%s matches no packages", pattern)
		}
	}
	return packages, nil
}

func (l listed) dependsOn(importPath string) bool {
	return slices.ContainsFunc(l.Deps, func(dep string) bool { return dep == importPath || strings.HasPrefix(dep, importPath+" [") })
}

func (l listed) asPackage(patterns []string) Package {
	pkg := Package{ImportPath: l.ImportPath, Name: l.Name, Dir: l.Dir, HasTests: len(l.TestGoFiles)+len(l.XTestGoFiles) > 0}
	if l.Module != nil {
		pkg.Module, pkg.ModulePath = l.Module.Dir, l.Module.Path
	}
	pkg.Module = cmp.Or(pkg.Module, l.Dir)
	if l.ImportPath == "command-line-arguments" {
		pkg.Files = patterns
	}
	return pkg
}

var majorVersion = regexp.MustCompile(`/v([2-9]|[1-9]\d+)$`)

// binaryName is the name that `go test` gives the binary, and that tests see in os.Args[0].
func (p Package) binaryName() string {
	if p.Files != nil {
		return p.Name + ".test"
	}
	return path.Base(majorVersion.ReplaceAllString(p.ImportPath, "")) + ".test"
}

func (p Package) operands() []string {
	if p.Files != nil {
		return p.Files
	}
	return []string{p.ImportPath}
}

// Operands name the package on a command line that runs in dir.
func (p Package) Operands(dir string) []string {
	relative, err := filepath.Rel(dir, p.Dir)
	relative = filepath.ToSlash(relative)
	switch {
	case p.Files != nil || err != nil || strings.HasPrefix(relative, ".."):
		return p.operands()
	case relative == ".":
		return []string{"."}
	}
	return []string{"./" + relative}
}

// TouchSources looks at every local file that the tests in t.Dir are built from. go test caches a
// pass by the files that the test process looked at, and cannot see what its children read.
func (t Toolchain) TouchSources(ctx context.Context, flags []string) error {
	const localDirs = `{{if .Module}}{{if or .Module.Main .Module.Replace}}{{.Dir}}{{end}}{{end}}`
	out, err := t.output(ctx, slices.Concat([]string{"list", "-e", "-test", "-deps", "-f", localDirs}, flags, []string{"."})...)
	for dir := range strings.Lines(string(out)) {
		_, _ = os.ReadDir(strings.TrimSpace(dir)) // opening a directory records its files' sizes and times
	}
	return err
}
