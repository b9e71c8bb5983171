package mutation

import (
	"context"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"
)

// mutateAll returns the source of each file, by path, with all its mutants built in.
func mutateAll(ctx context.Context) (sources map[string]string, mutants []Mutant, err error) {
	mode := packages.NeedName | packages.NeedSyntax | packages.NeedTypes | packages.NeedTypesInfo | packages.NeedModule
	loaded, err := packages.Load(&packages.Config{Context: ctx, Mode: mode}, mutatedPackages...)
	if err != nil {
		return nil, nil, err
	}
	slices.SortFunc(loaded, func(a, b *packages.Package) int { return strings.Compare(a.PkgPath, b.PkgPath) })
	sources = map[string]string{}
	for _, pkg := range loaded {
		if len(pkg.Errors) > 0 {
			return nil, nil, pkg.Errors[0]
		}
		for _, file := range pkg.Syntax {
			positions := pkg.Fset.File(file.Pos())
			text, err := os.ReadFile(positions.Name())
			if err != nil {
				return nil, nil, err
			}
			name := strings.TrimPrefix(pkg.PkgPath, module+"/") + "/" + filepath.Base(positions.Name())
			r := &rewriter{pkg: pkg.Types, info: pkg.TypesInfo, positions: positions, name: name, text: string(text), mutants: mutants, imports: map[string]string{}}
			sources[positions.Name()], mutants = r.rewrite(file), r.mutants
		}
	}
	return sources, mutants, nil
}

// A rewriter builds the mutants of one file into its source.
type rewriter struct {
	pkg       *types.Package
	info      *types.Info
	positions *token.File
	name      string
	text      string
	mutants   []Mutant
	imports   map[string]string // the names under which the mutated file imports packages, by path
}

func (r *rewriter) rewrite(file *ast.File) string {
	body := r.between(file.Name.End(), file.Pos()+token.Pos(len(r.text)-r.positions.Offset(file.Pos())), childrenOf(file), false)
	var imports strings.Builder
	for _, path := range slices.Sorted(maps.Keys(r.imports)) {
		fmt.Fprintf(&imports, "; import %s %q", r.imports[path], path)
	}
	return r.text[:r.positions.Offset(file.Name.End())] + imports.String() + body
}

func (r *rewriter) source(from, to token.Pos) string {
	return r.text[r.positions.Offset(from):r.positions.Offset(to)]
}

func (r *rewriter) sourceOf(node ast.Node) string { return r.source(node.Pos(), node.End()) }

func childrenOf(parent ast.Node) (children []ast.Node) {
	ast.Inspect(parent, func(node ast.Node) bool {
		if node != nil && node != parent {
			children = append(children, node)
		}
		return node == parent
	})
	return children
}

// between returns a stretch of the source with the mutants of the nodes in it. Only a statement of a list can be removed.
func (r *rewriter) between(from, to token.Pos, nodes []ast.Node, statementList bool) string {
	var out strings.Builder
	for _, node := range nodes {
		if node.Pos() >= from {
			out.WriteString(r.source(from, node.Pos()))
			out.WriteString(r.render(node, statementList))
			from = node.End()
		}
	}
	return out.String() + r.source(from, to)
}

func (r *rewriter) render(node ast.Node, inList bool) string {
	var children []ast.Node
	var isList bool
	switch node := node.(type) {
	case *ast.FuncDecl:
		children = []ast.Node{node.Body}
	case *ast.GenDecl: // constants, types and variables' first values stay
	case *ast.BlockStmt, *ast.CaseClause:
		children, isList = childrenOf(node), true
	case ast.Expr:
		if r.info.Types[node].Value == nil && !r.info.Types[node].IsType() {
			children = childrenOf(node)
		}
	default:
		children = childrenOf(node)
	}
	rendered := r.between(node.Pos(), node.End(), children, isList)
	if expr, ok := node.(ast.Expr); ok {
		return r.withReplacements(expr, rendered)
	}
	if inList && removable(node) {
		return fmt.Sprintf("if !%s { %s }", r.add(node, "remove "+oneLine(r.sourceOf(node))), rendered)
	}
	return rendered
}

// add records a mutant, and returns the condition under which it is active.
func (r *rewriter) add(node ast.Node, change string) string {
	at := r.positions.Position(node.Pos())
	id := len(r.mutants) + 1
	r.mutants = append(r.mutants, Mutant{Place: fmt.Sprintf("%s:%d:%d", r.name, at.Line, at.Column), Change: change, Verdict: Verdict{ID: id}})
	return fmt.Sprintf("%s.On(%d)", r.importName(module+"/internal/sched/mutant"), id)
}

func (r *rewriter) importName(path string) string {
	r.imports[path] = "imported_" + filepath.Base(path)
	return r.imports[path]
}

func (r *rewriter) withReplacements(expr ast.Expr, rendered string) string {
	replacements := r.replacementsOf(expr)
	if len(replacements) == 0 {
		return rendered
	}
	typeName := types.TypeString(types.Default(r.info.TypeOf(expr)), func(pkg *types.Package) string {
		if pkg == r.pkg {
			return ""
		}
		return r.importName(pkg.Path())
	})
	var choices strings.Builder
	for _, replacement := range replacements {
		fmt.Fprintf(&choices, "if %s { return %s }; ", r.add(expr, oneLine(r.sourceOf(expr))+" → "+oneLine(replacement)), replacement)
	}
	return fmt.Sprintf("(func() %s { %sreturn %s }())", typeName, choices.String(), rendered)
}

func oneLine(source string) string { return strings.Join(strings.Fields(source), " ") }
