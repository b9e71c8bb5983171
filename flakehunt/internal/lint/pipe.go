package lint

import (
	"go/ast"
	"go/types"
	"slices"
)

var pipe = newCheck("pipe", `a test waits for a command before it has read the command's pipe

Wait and Run close the pipes from StdoutPipe and StderrPipe when the command
exits, so output that has not been read by then is lost.`, checkPipes)

func checkPipes(s source) {
	for _, f := range s.testCode() {
		for statement := range all[*ast.AssignStmt](f) {
			call, ok := statement.Rhs[0].(*ast.CallExpr)
			if !ok || !s.isCall(call, "(*os/exec.Cmd).StdoutPipe") && !s.isCall(call, "(*os/exec.Cmd).StderrPipe") {
				continue
			}
			method, ok := call.Fun.(*ast.SelectorExpr)
			if !ok {
				continue
			}
			cmd, reader := s.variable(method.X), s.variable(statement.Lhs[0])
			if cmd != nil && reader != nil {
				s.checkPipe(innermostBody(f, statement), statement, cmd, reader)
			}
		}
	}
}

func innermostBody(f *ast.FuncDecl, n ast.Node) *ast.BlockStmt {
	body := f.Body
	for literal := range all[*ast.FuncLit](f) {
		if contains(literal, n.Pos()) {
			body = literal.Body
		}
	}
	return body
}

func (s source) checkPipe(body *ast.BlockStmt, opened ast.Stmt, cmd, reader *types.Var) {
	start := slices.Index(body.List, opened)
	if start < 0 {
		return
	}
	statements := body.List[start+1:]
	at := slices.IndexFunc(statements, func(statement ast.Stmt) bool { return s.waitCall(statement, cmd) != nil })
	if at < 0 {
		return
	}
	before, after := statements[:at], statements[at+1:]
	reads := func(statement ast.Stmt) bool {
		return s.mentions(statement, reader) && !has(statement, func(call *ast.CallExpr) bool { return s.methodOf(call, reader) == "Close" })
	}
	first := slices.IndexFunc(statements, reads)
	if first < 0 || slices.ContainsFunc(before, stopsCommand) {
		return
	}
	_, concurrent := statements[first].(*ast.GoStmt)
	unread := first > at ||
		first < at && concurrent && !slices.ContainsFunc(before[first+1:], waits) && slices.ContainsFunc(after, waits)
	if unread {
		s.warn(s.waitCall(statements[at], cmd), "this closes %s, perhaps before all of it is read; finish reading first, or give the command a bytes.Buffer", reader.Name())
	}
}

// waitCall finds a call of cmd.Wait or cmd.Run that the statement makes at once and in any case.
func (s source) waitCall(statement ast.Stmt, cmd *types.Var) *ast.CallExpr {
	if branch, ok := statement.(*ast.IfStmt); ok {
		statement = branch.Init
	}
	switch statement.(type) {
	case *ast.ExprStmt, *ast.AssignStmt:
	default:
		return nil
	}
	for call := range all[*ast.CallExpr](statement) {
		method := s.methodOf(call, cmd)
		if (method == "Wait" || method == "Run") && !has(statement, func(*ast.FuncLit) bool { return true }) {
			return call
		}
	}
	return nil
}

// stopsCommand reports a statement after which the rest of the output cannot matter.
func stopsCommand(statement ast.Stmt) bool {
	_, deferred := statement.(*ast.DeferStmt)
	return !deferred && has(statement, func(call *ast.CallExpr) bool { return lastName(call) == "Kill" })
}
