package lint

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

var sleep = newCheck("sleep", `a sleep stands in for synchronisation with a goroutine

The test starts a goroutine, sleeps, and then reads what the goroutine wrote or
calls the server that it started. On a busy machine the goroutine is late.`, checkSleeps)

func checkSleeps(s source) {
	for _, f := range s.testCode() {
		if s.calls(f, "testing/synctest.Test") { // there, a sleep does wait for the others
			continue
		}
		for block := range all[*ast.BlockStmt](f) {
			for i, statement := range block.List {
				if start, ok := statement.(*ast.GoStmt); ok {
					s.checkAfterStart(start, block.List[i+1:])
				}
			}
		}
	}
}

// checkAfterStart follows the statements after a go statement, until one of them really waits.
func (s source) checkAfterStart(start *ast.GoStmt, rest []ast.Stmt) {
	written := s.writtenBy(start)
	serves := has(start, func(call *ast.CallExpr) bool { return strings.HasPrefix(lastName(call), "ListenAndServe") })
	var pause ast.Stmt
	for _, statement := range rest {
		switch expression, _ := statement.(*ast.ExprStmt); {
		case waits(statement):
			return
		case expression != nil && s.isCall(expression.X, "time.Sleep"):
			pause = statement
		case pause == nil:
		case serves && has(statement, isClientCall):
			s.warn(pause, "sleeping does not ensure that the server is listening; call net.Listen before the go statement, or use httptest")
			return
		default:
			if i := slices.IndexFunc(written, func(v *types.Var) bool { return s.reads(statement, v) }); i >= 0 {
				s.warn(pause, "sleeping does not ensure that the goroutine has set %s; wait on a channel or a sync.WaitGroup, or use testing/synctest", written[i].Name())
				return
			}
		}
	}
}

func (s source) isCall(e ast.Expr, name string) bool {
	call, ok := e.(*ast.CallExpr)
	return ok && s.callee(call) == name
}

func isClientCall(call *ast.CallExpr) bool {
	name := lastName(call)
	return strings.HasPrefix(name, "Dial") || slices.Contains([]string{"Get", "Post", "Head", "Do"}, name)
}

// waits reports a statement that may block on another goroutine, or poll for it.
func waits(statement ast.Stmt) bool {
	switch statement.(type) {
	case *ast.GoStmt, *ast.DeferStmt:
		return false
	}
	return has(statement, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.SelectStmt, *ast.SendStmt, *ast.ForStmt, *ast.RangeStmt:
			return true
		case *ast.UnaryExpr:
			return n.Op == token.ARROW
		case *ast.CallExpr:
			name := strings.ToLower(lastName(n))
			return slices.ContainsFunc([]string{"wait", "eventually", "retry", "poll", "until"}, func(word string) bool { return strings.Contains(name, word) })
		}
		return false
	})
}

// writtenBy lists the outer variables that the goroutine plainly assigns. Reading one without waiting is
// a data race, whatever value the test hopes for; an atomic may rightly be checked for not having changed.
func (s source) writtenBy(start *ast.GoStmt) []*types.Var {
	body, ok := start.Call.Fun.(*ast.FuncLit)
	if !ok || has(body, func(call *ast.CallExpr) bool { return lastName(call) == "Lock" }) {
		return nil
	}
	var targets []ast.Expr
	for target := range assigned(body) {
		targets = append(targets, target)
	}
	for step := range all[*ast.IncDecStmt](body) {
		targets = append(targets, step.X)
	}
	var written []*types.Var
	for _, target := range targets {
		if v := s.variable(target); v != nil && !contains(body, v.Pos()) {
			written = append(written, v)
		}
	}
	return written
}

// reads reports whether statement uses v, here and now, without first assigning it.
func (s source) reads(statement ast.Stmt, v *types.Var) bool {
	for target := range assigned(statement) {
		if s.variable(target) == v {
			return false
		}
	}
	_, deferred := statement.(*ast.DeferStmt)
	return !deferred && s.mentions(statement, v)
}
