package lint

import (
	"go/ast"
	"go/types"
	"regexp"
	"slices"
	"strings"
)

var freePort = newCheck("freeport", `a test finds a free port by listening on it, and then releases it

Until the test listens on it again, any other listener or outgoing connection
on the machine may be given that port.`, checkFreePorts)

var (
	// wantsNoListener matches the name of a helper whose port is meant to refuse connections.
	wantsNoListener = regexp.MustCompile(`(?i)closed|dead|refus|unreach|unavail|nonexist`)
	startsServer    = regexp.MustCompile(`^(Listen|Serve|Start|Run|Bind)|^(listen|serve|start|run|bind)($|[A-Z])`)
)

func checkFreePorts(s source) {
	for _, f := range s.testCode() {
		for target, value := range assigned(f) {
			listen, ok := value.(*ast.CallExpr)
			listener := s.variable(target)
			if !ok || listener == nil || !isListener(listener) || !s.listensOnAnyPort(f, listen) {
				continue
			}
			closing := s.onlyCloseOf(f, listener)
			if closing != nil && s.reusesAddress(f, listener, closing) {
				s.warn(closing, "the port is free for anyone once %s is closed; hand the listener to the server, or let the server listen on port 0", listener.Name())
			}
		}
	}
}

func isListener(v *types.Var) bool {
	return slices.Contains([]string{"net.Listener", "*net.TCPListener", "net.PacketConn", "*net.UDPConn"}, v.Type().String())
}

func (s source) listensOnAnyPort(f *ast.FuncDecl, listen *ast.CallExpr) bool {
	address := s.listenAddress(f, listen)
	if s.isCall(listen, "net.ListenTCP") || s.isCall(listen, "net.ListenUDP") {
		address = listen.Args[len(listen.Args)-1]
	}
	if address == nil {
		return false
	}
	// The second form is that of net.ResolveTCPAddr("tcp", "localhost:0").
	return has(s.valueOf(f, address), func(e ast.Expr) bool { return strings.HasSuffix(s.text(e), ":0") })
}

// onlyCloseOf finds the call that closes a listener which is used for nothing but its address.
func (s source) onlyCloseOf(f *ast.FuncDecl, listener *types.Var) (closing *ast.CallExpr) {
	uses := 0
	for name := range all[*ast.Ident](f) {
		if s.TypesInfo.Uses[name] == listener {
			uses++
		}
	}
	for call := range all[*ast.CallExpr](f) {
		switch s.methodOf(call, listener) {
		case "Close":
			closing = call
			uses--
		case "Addr", "LocalAddr":
			uses--
		}
	}
	if uses > 0 {
		return nil
	}
	return closing
}

// reusesAddress reports whether f returns the listener's address, or starts a server with it after closing.
func (s source) reusesAddress(f *ast.FuncDecl, listener *types.Var, closing *ast.CallExpr) bool {
	holders := []*types.Var{listener}
	holdsAddress := func(n ast.Node) bool {
		return slices.ContainsFunc(holders, func(v *types.Var) bool { return s.mentions(n, v) })
	}
	for target, value := range assigned(f) {
		v := s.variable(target)
		if v != nil && v.Type().String() != "error" && holdsAddress(value) {
			holders = append(holders, v)
		}
	}
	closedLater := has(f, func(literal *ast.FuncLit) bool {
		return contains(literal, closing.Pos()) && !contains(literal, listener.Pos())
	})
	deferred := has(f, func(deferred *ast.DeferStmt) bool { return contains(deferred, closing.Pos()) })
	if closedLater && !deferred { // as in t.Cleanup: the test holds the port
		return false
	}
	returned := has(f, func(statement *ast.ReturnStmt) bool {
		return slices.ContainsFunc(statement.Results, func(e ast.Expr) bool { return isNumberOrText(s.TypesInfo.TypeOf(e)) && holdsAddress(e) })
	})
	if returned && f.Type.Results != nil {
		return !wantsNoListener.MatchString(f.Name.Name)
	}
	return !deferred && has(f, func(call *ast.CallExpr) bool {
		return call.Pos() > closing.End() && startsServer.MatchString(lastName(call)) && s.callee(call) != "(*testing.T).Run" &&
			slices.ContainsFunc(call.Args, func(e ast.Expr) bool { return holdsAddress(e) })
	})
}

func isNumberOrText(t types.Type) bool {
	if t == nil {
		return false
	}
	basic, ok := t.Underlying().(*types.Basic)
	return ok && basic.Info()&(types.IsInteger|types.IsString) != 0
}

// methodOf is the name of the method that call calls on v, or "".
func (s source) methodOf(call *ast.CallExpr, v *types.Var) string {
	if method, ok := call.Fun.(*ast.SelectorExpr); ok && s.variable(method.X) == v {
		return method.Sel.Name
	}
	return ""
}
