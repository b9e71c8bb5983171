package lint

import (
	"go/ast"
	"go/token"
	"net"
	"slices"
	"strconv"
	"strings"
)

var port = newCheck("port", `a test listens on a fixed port

The port may be held by another package's tests, which go test runs at the
same time, by another job on the machine, or by an outgoing connection.`, checkPorts)

// addressArgument says which argument of each listening function is the address.
var addressArgument = map[string]int{
	"net.Listen": 1, "net.ListenPacket": 1, "crypto/tls.Listen": 1,
	"(*net.ListenConfig).Listen": 2, "(*net.ListenConfig).ListenPacket": 2,
	"net/http.ListenAndServe": 0, "net/http.ListenAndServeTLS": 0,
}

func checkPorts(s source) {
	for _, f := range s.testCode() {
		for call := range all[*ast.CallExpr](f) {
			address := s.listenAddress(f, call)
			if address == nil || s.toleratesFailure(f, call) {
				continue
			}
			_, digits, err := net.SplitHostPort(s.text(s.valueOf(f, address)))
			number, rangeErr := strconv.ParseUint(digits, 10, 16)
			if err == nil && rangeErr == nil && number != 0 {
				s.warn(call, "port %d may be taken; listen on port 0 and ask the listener for its address, or use httptest", number)
			}
		}
	}
}

// toleratesFailure reports a test that expects the call to fail, or that skips or goes on if it does.
func (s source) toleratesFailure(f *ast.FuncDecl, call *ast.CallExpr) bool {
	if has(f, func(outer *ast.CallExpr) bool { return contains(outer, call.Pos()) && expectsError(outer) }) {
		return true
	}
	for block := range all[*ast.BlockStmt](f) {
		for i, statement := range block.List {
			if branch, ok := statement.(*ast.IfStmt); ok && branch.Init != nil && contains(branch.Init, call.Pos()) {
				return s.acceptsError(branch)
			}
			if assign, ok := statement.(*ast.AssignStmt); ok && assign.Rhs[0] == call && i+1 < len(block.List) {
				return s.acceptsError(block.List[i+1])
			}
		}
	}
	return false
}

func expectsError(call *ast.CallExpr) bool {
	return slices.Contains([]string{"Error", "ErrorIs", "ErrorAs", "ErrorContains", "EqualError"}, lastName(call)) && len(call.Args) > 1
}

// acceptsError reports a check of an error that lets the test pass or skip if there is one.
func (s source) acceptsError(check ast.Stmt) bool {
	branch, ok := check.(*ast.IfStmt)
	if !ok {
		return has(check, expectsError)
	}
	condition, ok := branch.Cond.(*ast.BinaryExpr)
	return ok && condition.Op == token.EQL && s.isEmpty(condition.Y) || has(branch.Body, func(call *ast.CallExpr) bool {
		return strings.HasPrefix(lastName(call), "Skip") || strings.HasPrefix(lastName(call), "Listen")
	})
}

// listenAddress is the address that call listens on, or nil.
func (s source) listenAddress(f *ast.FuncDecl, call *ast.CallExpr) ast.Expr {
	name := s.callee(call)
	if i, ok := addressArgument[name]; ok && i < len(call.Args) {
		return call.Args[i]
	}
	method, ok := call.Fun.(*ast.SelectorExpr)
	if !ok || name != "(*net/http.Server).ListenAndServe" && name != "(*net/http.Server).ListenAndServeTLS" {
		return nil
	}
	for field := range all[*ast.KeyValueExpr](s.valueOf(f, method.X)) {
		if key, ok := field.Key.(*ast.Ident); ok && key.Name == "Addr" {
			return field.Value
		}
	}
	return nil
}
