package changed

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// A pkg is a package as `go list` describes it, and what the change did to it.
type pkg struct {
	ImportPath, Name, Dir, ForTest string
	Standard, DepOnly              bool
	Module                         *struct{ GoMod string }
	Error                          *struct{}

	Imports, TestImports, XTestImports           []string
	GoFiles, CgoFiles, TestGoFiles, XTestGoFiles []string
	EmbedPatterns                                []string

	// A changed file that alters the package, and so its importers, and one that alters only its tests.
	code, tests string
	// The strings in its code and in its tests, once read.
	codeStrings, testStrings *string
}

type graph struct {
	packages []*pkg
	byDir    map[string]*pkg
	last     string // the latest file touched
}

func loadGraph(ctx context.Context, q Query) (*graph, error) {
	const fields = "ImportPath,Name,Dir,ForTest,Standard,DepOnly,Module,Error,Imports,TestImports,XTestImports," +
		"GoFiles,CgoFiles,TestGoFiles,XTestGoFiles,EmbedPatterns"
	args := slices.Concat([]string{"list", "-e", "-deps", "-test", "-json=" + fields}, q.BuildFlags, []string{"--"}, q.Patterns)
	out, err := run(ctx, q.Dir, "go", args...)
	if err != nil {
		return nil, err
	}
	g := &graph{byDir: map[string]*pkg{}}
	for decoder := json.NewDecoder(strings.NewReader(out)); decoder.More(); {
		p := new(pkg)
		if err := decoder.Decode(p); err != nil {
			return nil, fmt.Errorf("go list: %w", err)
		}
		p.ImportPath = withoutVariant(p.ImportPath)
		// A package that only a test imports may be listed as nothing but a variant built for that test.
		p.DepOnly = p.DepOnly || p.ForTest != ""
		if p.Dir != "" {
			p.Dir = resolve(p.Dir)
		}
		isTestCode := p.ForTest != "" && (p.ImportPath == p.ForTest || p.ImportPath == p.ForTest+"_test")
		isTestMain := strings.HasSuffix(p.ImportPath, ".test") && g.byDir[p.Dir] != nil
		if p.Standard || isTestCode || isTestMain || p.ForTest != "" && g.byDir[p.Dir] != nil {
			continue
		}
		g.packages = append(g.packages, p)
		g.byDir[p.Dir] = p
	}
	return g, nil
}

// withoutVariant turns "p [q.test]" into "p".
func withoutVariant(importPath string) string {
	importPath, _, _ = strings.Cut(importPath, " [")
	return importPath
}

var sourceFile = regexp.MustCompile(`\.(go|s|S|sx|c|cc|cpp|cxx|h|hh|hpp|hxx|m|f|F|f90|for|swig|swigcxx|syso)$`)

var dataFolder = regexp.MustCompile(`(^|/)(testdata|[_.][^/]*)/`)

// touch records what a changed file, called name in the repository, alters directly.
func (g *graph) touch(file, name string) {
	g.last = name
	dir, base := filepath.Dir(file), filepath.Base(file)
	owner := g.byDir[dir]
	switch {
	case owner != nil && strings.HasSuffix(base, "_test.go"):
		owner.tests = cmp.Or(owner.tests, name)
		return
	case owner != nil && sourceFile.MatchString(base):
		owner.code = cmp.Or(owner.code, name)
	}
	// Data belongs to the nearest package above it. Go files are data only in folders that the go command passes over.
	if !strings.HasSuffix(base, ".go") || dataFolder.MatchString(name) {
		for above := dir; owner == nil && above != filepath.Dir(above); above = filepath.Dir(above) {
			owner = g.byDir[above]
		}
	}
	if owner != nil {
		owner.tests = cmp.Or(owner.tests, name)
	}
	for _, p := range g.packages {
		if p.code == "" && p.Dir != "" {
			p.touchIndirectly(file, name)
		}
	}
}

// touchIndirectly records a changed file that affects the package without being one of its sources.
func (p *pkg) touchIndirectly(file, name string) {
	base := filepath.Base(file)
	inside, isInside := under(p.Dir, file)
	_, isSubmodule := under(file, p.Dir)
	_, inWorkspace := under(filepath.Dir(file), p.Dir)
	switch {
	case isSubmodule,
		base == "go.work" && (inWorkspace || !strings.Contains("/"+name, "/testdata/")),
		(base == "go.mod" || base == "go.sum") && p.Module != nil && filepath.Dir(resolve(p.Module.GoMod)) == filepath.Dir(file),
		isInside && len(p.CgoFiles) > 0 && !strings.HasSuffix(base, ".go") && sourceFile.MatchString(base),
		isInside && p.embeds(inside),
		p.mentionsPath(file, &p.codeStrings, p.GoFiles, p.CgoFiles):
		p.code = name
	case p.tests == "" && !p.DepOnly && (p.mentionsPath(file, &p.testStrings, p.TestGoFiles, p.XTestGoFiles) || p.linksTo(file)):
		p.tests = name
	}
}

// linksTo reports whether the package's testdata is a link to a folder that holds file.
func (p *pkg) linksTo(file string) bool {
	_, inside := under(resolve(filepath.Join(p.Dir, "testdata")), file)
	return inside
}

// under returns path relative to dir, if it lies in or is dir.
func under(dir, path string) (string, bool) {
	relative, err := filepath.Rel(dir, path)
	return relative, err == nil && filepath.IsLocal(relative)
}

// embeds goes by the patterns, since a deleted file is no longer among their matches.
func (p *pkg) embeds(file string) bool {
	for ; file != "."; file = filepath.Dir(file) {
		for _, pattern := range p.EmbedPatterns {
			if ok, _ := filepath.Match(filepath.FromSlash(strings.TrimPrefix(pattern, "all:")), file); ok {
				return true
			}
		}
	}
	return false
}

var stringLiteral = regexp.MustCompile("\"[^\"\\s]*\"|`[^`\\s]*`")

// mentionsPath reports whether the sources seem to hold the path to file, as "../testdata/in.json"
// and filepath.Join("..", "testdata") do. Reading them fills cache.
func (p *pkg) mentionsPath(file string, cache **string, sources ...[]string) bool {
	relative, err := filepath.Rel(p.Dir, file)
	// Code in the module cache cannot refer to files in the repository.
	if err != nil || strings.Contains(p.Dir, "@v") {
		return false
	}
	if *cache == nil {
		var all strings.Builder
		for _, source := range slices.Concat(sources...) {
			text, _ := os.ReadFile(filepath.Join(p.Dir, source)) // if unreadable, go list has reported an error
			for _, literal := range stringLiteral.FindAll(text, -1) {
				all.WriteString("\n" + strings.TrimPrefix(string(literal[1:len(literal)-1]), "./") + "/")
			}
		}
		*cache = new(all.String())
	}
	steps := strings.Split(filepath.ToSlash(relative), "/")
	ups := slices.IndexFunc(steps, func(step string) bool { return step != ".." })
	if ups < 0 {
		return false
	}
	down := steps[ups] + "/"
	if ups == 0 {
		return strings.Contains(**cache, "\n"+down) && !strings.HasSuffix(file, ".go")
	}
	return strings.Contains(**cache, "../"+down) || strings.Contains(**cache, "\n../") && strings.Contains(**cache, "\n"+down)
}

// affected spreads the changes to importers, and then to the tests that import those.
func (g *graph) affected() map[string]string {
	importers := map[string][]*pkg{}
	altered := map[string]string{}
	var queue []*pkg
	for _, p := range g.packages {
		for _, path := range p.Imports {
			importers[withoutVariant(path)] = append(importers[withoutVariant(path)], p)
		}
		if p.Error != nil { // as when the change deleted it
			p.code = cmp.Or(p.code, g.last)
		}
		if p.code != "" {
			queue = append(queue, p)
		}
	}
	var programs []*pkg
	for ; len(queue) > 0; queue = queue[1:] {
		p := queue[0]
		if p.Name == "main" {
			programs = append(programs, p)
		}
		altered[p.ImportPath] = p.code
		for _, importer := range importers[p.ImportPath] {
			if importer.code == "" {
				importer.code = p.code
				queue = append(queue, importer)
			}
		}
	}
	affected := map[string]string{}
	for _, p := range g.packages {
		because := cmp.Or(p.code, p.tests)
		for _, path := range slices.Concat(p.TestImports, p.XTestImports) {
			because = cmp.Or(because, altered[path])
		}
		for _, program := range programs { // which a test may build or run
			if because == "" && !p.DepOnly && p.mentionsPath(program.Dir, &p.testStrings, p.TestGoFiles, p.XTestGoFiles) {
				because = program.code
			}
		}
		if because != "" && !p.DepOnly {
			affected[p.ImportPath] = because
		}
	}
	return affected
}
