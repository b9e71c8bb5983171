package lint

import (
	"bytes"
	"fmt"
	"go/ast"
	"go/constant"
	"go/printer"
	"go/token"
	"go/types"
	"iter"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/types/typeutil"
)

// ignoreComment, on a line or on the one above, silences the line's warnings.
const ignoreComment = "//flakehunt:ignore"

// A source is the package under analysis.
type source struct{ *analysis.Pass }

func newCheck(name, doc string, run func(source), facts ...analysis.Fact) *analysis.Analyzer {
	return &analysis.Analyzer{
		Name: name, Doc: doc, FactTypes: facts,
		// A dependency may be written in a newer Go than this program can type-check.
		RunDespiteErrors: true,
		Run: func(pass *analysis.Pass) (any, error) {
			run(source{pass})
			return nil, nil
		},
	}
}

func (s source) warn(at ast.Node, format string, args ...any) {
	s.report(at, analysis.SuggestedFix{}, format, args...)
}

// report is warn with a fix, which may be empty.
func (s source) report(at ast.Node, fix analysis.SuggestedFix, format string, args ...any) {
	line := s.Fset.Position(at.Pos()).Line
	for _, file := range s.Files {
		if !contains(file, at.Pos()) {
			continue
		}
		for _, group := range file.Comments {
			for _, c := range group.List {
				where := s.Fset.Position(c.Pos())
				above := where.Line == line-1 && where.Column <= s.Fset.Position(at.Pos()).Column
				if strings.HasPrefix(c.Text, ignoreComment) && (where.Line == line || above) {
					return
				}
			}
		}
	}
	d := analysis.Diagnostic{Pos: at.Pos(), End: at.End(), Message: fmt.Sprintf(format, args...)}
	if len(fix.TextEdits) > 0 {
		d.SuggestedFixes = []analysis.SuggestedFix{fix}
	}
	s.Report(d)
}

// deleteStatement removes the statement's whole line if nothing else is on it.
func (s source) deleteStatement(statement ast.Stmt) analysis.TextEdit {
	file := s.Fset.File(statement.Pos())
	line := file.PositionFor(statement.Pos(), false).Line
	text, err := s.ReadFile(file.Name())
	if err != nil || len(text) != file.Size() || line == file.LineCount() {
		return replace(statement.Pos(), statement.End(), "")
	}
	from, to := file.LineStart(line), file.LineStart(line+1)
	if len(bytes.TrimSpace(text[file.Offset(from):file.Offset(to)])) != int(statement.End()-statement.Pos()) {
		return replace(statement.Pos(), statement.End(), "")
	}
	return replace(from, to, "")
}

func isPackageLevel(v *types.Var) bool {
	return v != nil && v.Pkg() != nil && v.Parent() == v.Pkg().Scope()
}

func contains(n ast.Node, pos token.Pos) bool { return n.Pos() <= pos && pos < n.End() }

func (s source) inTestFile(pos token.Pos) bool {
	return strings.HasSuffix(s.Fset.Position(pos).Filename, "_test.go")
}

// all yields the nodes of type T under root, in source order.
func all[T ast.Node](root ast.Node) iter.Seq[T] {
	return func(yield func(T) bool) {
		for n := range ast.Preorder(root) {
			if t, ok := n.(T); ok && !yield(t) {
				return
			}
		}
	}
}

// has reports whether some node of type T under root satisfies ok.
func has[T ast.Node](root ast.Node, ok func(T) bool) bool {
	for n := range all[T](root) {
		if ok(n) {
			return true
		}
	}
	return false
}

// functions yields the declared functions that have a body.
func (s source) functions() iter.Seq[*ast.FuncDecl] {
	return func(yield func(*ast.FuncDecl) bool) {
		for _, file := range s.Files {
			for _, decl := range file.Decls {
				if f, ok := decl.(*ast.FuncDecl); ok && f.Body != nil && !yield(f) {
					return
				}
			}
		}
	}
}

// testCode lists the functions of test files, except examples, benchmarks and tests that always skip.
func (s source) testCode() []*ast.FuncDecl {
	return slices.DeleteFunc(slices.Collect(s.functions()), func(f *ast.FuncDecl) bool {
		return !s.inTestFile(f.Pos()) || strings.HasPrefix(f.Name.Name, "Example") || s.alwaysSkips(f) ||
			slices.ContainsFunc(f.Type.Params.List, func(p *ast.Field) bool { return types.ExprString(p.Type) == "*testing.B" })
	})
}

func (s source) alwaysSkips(f *ast.FuncDecl) bool {
	return slices.ContainsFunc(f.Body.List, func(statement ast.Stmt) bool {
		expression, ok := statement.(*ast.ExprStmt)
		if !ok {
			return false
		}
		call, ok := expression.X.(*ast.CallExpr)
		return ok && strings.HasPrefix(s.callee(call), "(*testing.common).Skip")
	})
}

// tests lists the functions that `go test` calls as tests.
func (s source) tests() []*ast.FuncDecl {
	return slices.DeleteFunc(s.testCode(), func(f *ast.FuncDecl) bool {
		return f.Recv != nil || !strings.HasPrefix(f.Name.Name, "Test") || f.Name.Name == "TestMain"
	})
}

// callee names what a call calls, as "os.Setenv" or "(*testing.T).Run"; it is "" for a function value.
func (s source) callee(call *ast.CallExpr) string {
	switch object := typeutil.Callee(s.TypesInfo, call).(type) {
	case *types.Func:
		return object.Origin().FullName()
	case *types.Builtin:
		return object.Name()
	}
	return ""
}

// calls reports whether root holds a call of one of the named functions.
func (s source) calls(root ast.Node, names ...string) bool {
	return has(root, func(call *ast.CallExpr) bool { return slices.Contains(names, s.callee(call)) })
}

// lastName is the final identifier of what is called: "Wait" for wg.Wait().
func lastName(call *ast.CallExpr) string {
	switch f := call.Fun.(type) {
	case *ast.Ident:
		return f.Name
	case *ast.SelectorExpr:
		return f.Sel.Name
	}
	return ""
}

// variable is the variable that e names, as x or pkg.X, or nil.
func (s source) variable(e ast.Expr) *types.Var {
	name, _ := ast.Unparen(e).(*ast.Ident)
	if selector, ok := e.(*ast.SelectorExpr); ok {
		name = selector.Sel
	}
	if v, ok := s.TypesInfo.ObjectOf(name).(*types.Var); ok && !v.IsField() {
		return v
	}
	return nil
}

func (s source) mentions(root ast.Node, v *types.Var) bool {
	return has(root, func(name *ast.Ident) bool { return s.TypesInfo.Uses[name] == v })
}

// assigned yields each assignment under root as its target and value.
// Where one call gives several values, each target comes with the call.
func assigned(root ast.Node) iter.Seq2[ast.Expr, ast.Expr] {
	return func(yield func(ast.Expr, ast.Expr) bool) {
		for n := range ast.Preorder(root) {
			var targets, values []ast.Expr
			switch n := n.(type) {
			case *ast.AssignStmt:
				targets, values = n.Lhs, n.Rhs
			case *ast.ValueSpec:
				for _, name := range n.Names[:min(len(n.Names), len(n.Values))] {
					targets = append(targets, name)
				}
				values = n.Values
			}
			for i, target := range targets {
				if !yield(target, values[min(i, len(values)-1)]) {
					return
				}
			}
		}
	}
}

// valueOf sees through a local variable that is given a value once in f.
func (s source) valueOf(f *ast.FuncDecl, e ast.Expr) ast.Expr {
	v := s.variable(e)
	if v == nil || !contains(f.Body, v.Pos()) {
		return e
	}
	var values []ast.Expr
	for target, value := range assigned(f) {
		if s.variable(target) == v {
			values = append(values, value)
		}
	}
	if len(values) != 1 {
		return e
	}
	return values[0]
}

// text is the value of a constant string, or "".
func (s source) text(e ast.Expr) string {
	value := s.TypesInfo.Types[e].Value
	if value != nil && value.Kind() == constant.String {
		return constant.StringVal(value)
	}
	return ""
}

// function is the declared function or method that call calls, or nil.
func (s source) function(call *ast.CallExpr) *types.Func {
	f := typeutil.StaticCallee(s.TypesInfo, call)
	if f != nil {
		return f.Origin()
	}
	return nil
}

func (s source) format(e ast.Expr) string {
	var text strings.Builder
	_ = printer.Fprint(&text, s.Fset, e) // a Builder takes anything
	return text.String()
}
