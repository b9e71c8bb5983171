package lint

import (
	"go/ast"
	"iter"
	"slices"
)

// A scope is the function of a test, or a function literal that it gives to t.Run.
type scope struct {
	parent   *scope
	subtests []*ast.FuncLit
	body     *ast.BlockStmt
	t        string   // the name of its *testing.T, or "" if it has none
	parallel ast.Stmt // its unconditional call of t.Parallel, if any
}

// scopes lists a test's scope and those of its subtests, parents first.
func (s source) scopes(test *ast.FuncDecl) []*scope {
	scopes := []*scope{s.newScope(nil, test.Type, test.Body)}
	for call := range all[*ast.CallExpr](test) {
		if s.callee(call) != "(*testing.T).Run" || len(call.Args) != 2 {
			continue
		}
		subtest, ok := call.Args[1].(*ast.FuncLit)
		if !ok {
			continue
		}
		for _, parent := range slices.Backward(scopes) {
			if contains(parent.body, call.Pos()) {
				parent.subtests = append(parent.subtests, subtest)
				scopes = append(scopes, s.newScope(parent, subtest.Type, subtest.Body))
				break
			}
		}
	}
	return scopes
}

func (s source) newScope(parent *scope, signature *ast.FuncType, body *ast.BlockStmt) *scope {
	sc := &scope{parent: parent, body: body}
	if len(signature.Params.List) == 1 {
		names := signature.Params.List[0].Names
		if len(names) == 1 && names[0].Name != "_" {
			sc.t = names[0].Name
		}
	}
	for _, statement := range body.List {
		if expression, ok := statement.(*ast.ExprStmt); ok && s.isCall(expression.X, "(*testing.T).Parallel") {
			sc.parallel = statement
		}
	}
	return sc
}

// parallelMarks lists the calls of t.Parallel that let the scope run beside other tests.
func (sc *scope) parallelMarks() (marks []ast.Stmt) {
	for ; sc != nil; sc = sc.parent {
		if sc.parallel != nil {
			marks = append(marks, sc.parallel)
		}
	}
	return marks
}

// nodes yields the scope's nodes in source order, without those of its subtests.
func (sc *scope) nodes() iter.Seq[ast.Node] {
	return func(yield func(ast.Node) bool) {
		for n := range ast.Preorder(sc.body) {
			inSubtest := slices.ContainsFunc(sc.subtests, func(subtest *ast.FuncLit) bool { return contains(subtest, n.Pos()) })
			if !inSubtest && !yield(n) {
				return
			}
		}
	}
}

// owns reports whether n is in the scope's function itself, and not in a function literal within it.
func (sc *scope) owns(n ast.Node) bool {
	return contains(sc.body, n.Pos()) && !has(sc.body, func(literal *ast.FuncLit) bool { return contains(literal, n.Pos()) })
}
