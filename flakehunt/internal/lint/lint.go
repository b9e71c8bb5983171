// Package lint finds code in tests that tends to flake, without running it.
// Each check stays silent when in doubt.
package lint

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"go/token"
	"maps"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/checker"
	"golang.org/x/tools/go/analysis/unitchecker"
	"golang.org/x/tools/go/packages"
)

// Checks returns every check. The first line of each one's Doc says what it finds.
func Checks() []*analysis.Analyzer {
	return []*analysis.Analyzer{earlyDefer, dirOrder, environment, freePort, global, lateLog, mapOrder, parallel, pipe, port, sleep}
}

// CalledByVet reports whether args are those that `go vet -vettool` passes.
func CalledByVet(args []string) bool {
	return len(args) == 1 && (args[0] == "-V=full" || args[0] == "-flags") ||
		len(args) > 0 && strings.HasSuffix(args[len(args)-1], "vet.cfg")
}

// ServeVet answers `go vet` and exits.
func ServeVet() { unitchecker.Main(Checks()...) }

// A Warning is one place that a check warns of.
type Warning struct {
	token.Position
	Check, Message string
	Fixed          bool

	edits []edit
	// file is the one that was parsed, which differs from Filename after cgo or a //line comment.
	file     string
	fileSize int
}

// Run applies checks to the packages that patterns match, and their tests.
// If some do not compile, it returns the others' warnings with the error.
func Run(ctx context.Context, checks []*analysis.Analyzer, buildFlags, patterns []string) ([]Warning, error) {
	config := &packages.Config{Context: ctx, Mode: packages.LoadAllSyntax | packages.NeedModule, Tests: true, BuildFlags: buildFlags}
	loaded, err := packages.Load(config, patterns...)
	if err != nil {
		return nil, err
	}
	if len(loaded) == 0 {
		return nil, fmt.Errorf("no packages match %s", strings.Join(patterns, " "))
	}
	var compiled []*packages.Package
	var broken []error
	for _, p := range loaded {
		if len(p.Errors) == 0 {
			compiled = append(compiled, p)
			continue
		}
		first := rootCause(p)
		if !slices.Contains(broken, first) {
			broken = append(broken, first)
		}
	}
	graph, err := checker.Analyze(checks, compiled, nil)
	if err != nil {
		return nil, err
	}
	var warnings []Warning
	for _, action := range graph.Roots {
		broken = append(broken, action.Err)
		for _, d := range action.Diagnostics {
			files := action.Package.Fset
			warnings = append(warnings, Warning{
				Position: files.Position(d.Pos), Check: action.Analyzer.Name, Message: d.Message,
				edits: editsOf(files, d), file: files.File(d.Pos).Name(), fileSize: files.File(d.Pos).Size(),
			})
		}
	}
	slices.SortFunc(warnings, func(a, b Warning) int {
		return cmp.Or(cmp.Compare(a.Filename, b.Filename), cmp.Compare(a.Offset, b.Offset), cmp.Compare(a.Check, b.Check))
	})
	return slices.CompactFunc(warnings, func(a, b Warning) bool { return a.Position == b.Position && a.Message == b.Message }), errors.Join(broken...)
}

// rootCause prefers the go command's error for a missing import to the type checker's.
func rootCause(p *packages.Package) error {
	for _, path := range slices.Sorted(maps.Keys(p.Imports)) {
		problems := p.Imports[path].Errors
		if len(problems) > 0 && problems[0].Kind == packages.ListError {
			return problems[0]
		}
	}
	return p.Errors[0]
}
