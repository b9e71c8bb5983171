package lint

import (
	"go/ast"
	"slices"
	"strings"
)

var lateLog = newCheck("latelog", `a goroutine logs after the last thing that its test could wait for

If the test has ended by then, t.Log panics and ends all tests of the package.`, checkLateLogs)

func checkLateLogs(s source) {
	for _, f := range s.testCode() {
		for start := range all[*ast.GoStmt](f) {
			goroutine, ok := start.Call.Fun.(*ast.FuncLit)
			if !ok || has(goroutine, func(*ast.DeferStmt) bool { return true }) {
				continue
			}
			log := s.finalLog(goroutine.Body.List, true)
			if log != nil && !s.mayRunInBubble(f) {
				s.warn(log, "nothing waits for this goroutine's last call, which panics if the test has ended; signal the test after it, and wait for that")
			}
		}
	}
}

// finalLog finds a call of t.Log after which the goroutine ends, in statements that it
// runs in the normal course of things. isLast says that it ends after the last of them.
func (s source) finalLog(statements []ast.Stmt, isLast bool) *ast.CallExpr {
	for i, statement := range statements {
		ends := isLast && i == len(statements)-1
		if i+1 < len(statements) {
			_, ends = statements[i+1].(*ast.ReturnStmt)
		}
		var log *ast.CallExpr
		switch statement := statement.(type) {
		case *ast.ExprStmt:
			call, ok := statement.X.(*ast.CallExpr)
			if ok && ends && s.isTestLog(call) && !s.waitsInArguments(call) {
				log = call
			}
		case *ast.ForStmt:
			log = s.finalLog(statement.Body.List, false)
		case *ast.SelectStmt:
			for _, clause := range statement.Body.List {
				if log == nil && !s.calls(clause, "time.After") {
					log = s.finalLog(clause.(*ast.CommClause).Body, ends)
				}
			}
		case *ast.IfStmt:
			if s.checksServeError(statement) {
				log = s.finalLog(statement.Body.List, ends)
			}
		}
		if log != nil {
			return log
		}
	}
	return nil
}

func (s source) isTestLog(call *ast.CallExpr) bool {
	return slices.Contains([]string{"Log", "Logf"}, lastName(call)) && strings.Contains(s.callee(call), "testing.")
}

func (s source) waitsInArguments(call *ast.CallExpr) bool { return waits(&ast.ExprStmt{X: call}) }

// checksServeError reports `if err := server.Serve(l); err != nil`, whose body always runs: net/http's Serve never returns nil.
func (s source) checksServeError(branch *ast.IfStmt) bool {
	condition, ok := branch.Cond.(*ast.BinaryExpr)
	return ok && s.isEmpty(condition.Y) && branch.Init != nil && len(branch.Body.List) == 1 &&
		s.calls(branch.Init, "(*net/http.Server).Serve", "(*net/http.Server).ListenAndServe", "net/http.Serve")
}
