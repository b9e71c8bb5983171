package lint

import (
	"go/ast"
	"slices"
)

var dirOrder = newCheck("dirorder", `names from Readdirnames are compared in order

Unlike os.ReadDir, it gives them in the order in which the file system stores
them, which differs between machines.`, checkDirOrder)

func checkDirOrder(s source) {
	for _, f := range s.testCode() {
		for target, value := range assigned(f) {
			names := s.variable(target)
			if names == nil || !s.isCall(value, "(*os.File).Readdirnames") {
				continue
			}
			for call := range all[*ast.CallExpr](f) {
				at := slices.IndexFunc(call.Args, func(e ast.Expr) bool { return s.variable(e) == names })
				if at >= 0 && call.Pos() > value.End() && s.requiresOrder(f, call) && !s.handled(f, names, value.End(), call.Args[at].Pos()) {
					s.warn(call, "%s is in the file system's order, which varies; sort it first, or use os.ReadDir", names.Name())
				}
			}
		}
	}
}
