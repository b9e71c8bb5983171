package lint

import (
	"go/ast"
	"net"
	"strconv"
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
			if address == nil {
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
