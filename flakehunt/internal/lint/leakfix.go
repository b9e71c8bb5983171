package lint

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"go/version"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
)

// useMethodOfT turns os.Setenv or os.Chdir into the method of t. Those panic in a
// parallel test and return no error, so only some calls can be turned.
func (s source) useMethodOfT(test *ast.FuncDecl, helpers map[types.Object]*ast.FuncDecl, call *ast.CallExpr) analysis.SuggestedFix {
	sc, method := s.newScope(nil, test.Type, test.Body), lastName(call)
	isParallel := func(n ast.Node) bool { return s.calls(n, "(*testing.T).Parallel") }
	tooOld := method == "Chdir" && s.Pkg.GoVersion() != "" && version.Compare(s.Pkg.GoVersion(), "go1.24") < 0
	if !s.seesT(test, sc, call) || tooOld || isParallel(test) || s.inHelpers(test, helpers, isParallel) {
		return analysis.SuggestedFix{}
	}
	for block := range all[*ast.BlockStmt](test) {
		for _, statement := range block.List {
			if isOnlyCall(statement, call) {
				return analysis.SuggestedFix{Message: "Use t." + method, TextEdits: []analysis.TextEdit{
					replace(statement.Pos(), call.Lparen, sc.t+"."+method), replace(call.End(), statement.End(), ""),
				}}
			}
		}
	}
	return analysis.SuggestedFix{}
}

// seesT reports whether the test's own t can be named at n.
func (s source) seesT(test *ast.FuncDecl, sc *scope, n ast.Node) bool {
	if sc.t == "" || !sc.owns(n) {
		return false
	}
	_, t := s.Pkg.Scope().Innermost(n.Pos()).LookupParent(sc.t, n.Pos())
	return t != nil && contains(test.Type, t.Pos())
}

// isOnlyCall reports a statement that makes the call, and at most fails the test with its error.
func isOnlyCall(statement ast.Stmt, call *ast.CallExpr) bool {
	switch statement := statement.(type) {
	case *ast.ExprStmt:
		return statement.X == call
	case *ast.AssignStmt:
		return len(statement.Lhs) == 1 && statement.Rhs[0] == call && types.ExprString(statement.Lhs[0]) == "_"
	case *ast.IfStmt:
		assign, ok := statement.Init.(*ast.AssignStmt)
		return ok && assign.Tok == token.DEFINE && assign.Rhs[0] == call && statement.Else == nil && len(statement.Body.List) == 1 &&
			types.ExprString(statement.Cond) == types.ExprString(assign.Lhs[0])+" != nil" &&
			has(statement.Body, func(fail *ast.CallExpr) bool {
				return strings.HasPrefix(lastName(fail), "Fatal") && !slices.ContainsFunc(fail.Args, isCompound)
			})
	}
	return false
}

// isCompound reports an expression that may hold the last use of an import.
func isCompound(e ast.Expr) bool { return has(e, func(*ast.SelectorExpr) bool { return true }) }

// restoreInCleanup saves a variable before the statement that assigns it.
func (s source) restoreInCleanup(test *ast.FuncDecl, target ast.Expr, v *types.Var) analysis.SuggestedFix {
	sc := s.newScope(nil, test.Type, test.Body)
	saved := "old" + strings.ToUpper(string([]rune(v.Name())[:1])) + string([]rune(v.Name())[1:])
	if !s.seesT(test, sc, target) || has(test, func(name *ast.Ident) bool { return name.Name == saved }) {
		return analysis.SuggestedFix{}
	}
	for _, statement := range test.Body.List {
		if assign, ok := statement.(*ast.AssignStmt); ok && slices.Contains(assign.Lhs, target) {
			text := fmt.Sprintf("%[1]s := %[2]s\n%[3]s.Cleanup(func() { %[2]s = %[1]s })\n", saved, s.format(target), sc.t)
			return analysis.SuggestedFix{Message: "Restore it in t.Cleanup", TextEdits: []analysis.TextEdit{replace(assign.Pos(), assign.Pos(), text)}}
		}
	}
	return analysis.SuggestedFix{}
}
