package lint

import (
	"go/ast"
	"go/constant"
	"go/types"
	"regexp"
	"slices"

	"golang.org/x/tools/go/analysis"
)

var environment = newCheck("env", `a test changes the environment or working directory and does not restore it

Later tests, and the same test under -count=2, then start from another state.`, checkEnvironment)

var global = newCheck("global", `a test changes a package-level variable and does not restore it

Later tests then depend on the order that they run in. Variables declared in
test files are left alone: those are mostly meant to be shared.`, checkGlobals)

// A leak is a change that outlives its test.
type leak struct {
	at         ast.Node
	what, then string // the state, and the rest of the message
	fix        analysis.SuggestedFix
}

// If this many tests leave one thing changed, their package probably sets it before each use.
const conventionFrom = 3

func (s source) warnOfLeaks(leaks []leak) {
	tests := map[string]int{}
	for _, l := range leaks {
		tests[l.what]++
	}
	for _, l := range leaks {
		if tests[l.what] < conventionFrom {
			s.report(l.at, l.fix, "%s stays %s", l.what, l.then)
		}
	}
}

func checkEnvironment(s source) {
	var leaks []leak
	helpers := s.declarations()
	for _, test := range s.tests() {
		if s.endsProcess(test) || s.calls(test, "os.Clearenv") { // such tests set up their whole environment
			continue
		}
		changes := map[string][]*ast.CallExpr{} // by variable; "" is the directory
		for call := range all[*ast.CallExpr](test) {
			switch s.callee(call) {
			case "os.Setenv", "os.Unsetenv", "(*testing.T).Setenv", "(*testing.common).Setenv":
				changes[s.format(call.Args[0])] = append(changes[s.format(call.Args[0])], call)
			case "os.Chdir", "(*testing.T).Chdir", "(*testing.common).Chdir":
				changes[""] = append(changes[""], call)
				changes[`"PWD"`] = append(changes[`"PWD"`], call)
			}
		}
		mayRestore := s.mayRestore(test, helpers, func(n ast.Node) bool {
			return s.calls(n, "os.Setenv", "os.Unsetenv", "os.Clearenv", "os.Chdir")
		})
		for call := range all[*ast.CallExpr](test) {
			name := s.callee(call)
			switch {
			case mayRestore:
			case name == "os.Chdir" && len(changes[""]) == 1 && s.text(call.Args[0]) != ".":
				leaks = append(leaks, leak{call, "the working directory", "changed after this test; use t.Chdir", s.useMethodOfT(test, helpers, call)})
			case name == "os.Setenv" && s.text(call.Args[0]) != "" && !s.isEmpty(call.Args[1]) &&
				len(changes[s.format(call.Args[0])]) == 1 && !s.clearsAfter(test, call) && s.format(call.Args[1]) != "os.Getenv("+s.format(call.Args[0])+")":
				leaks = append(leaks, leak{call, s.text(call.Args[0]), "set after this test; use t.Setenv", s.useMethodOfT(test, helpers, call)})
			}
		}
	}
	s.warnOfLeaks(leaks)
}

// clearsAfter reports a later call that may undo set without naming its variable.
func (s source) clearsAfter(test *ast.FuncDecl, set *ast.CallExpr) bool {
	return has(test, func(call *ast.CallExpr) bool {
		name := s.callee(call)
		return call.Pos() > set.Pos() && (name == "os.Unsetenv" || name == "os.Setenv") && s.text(call.Args[0]) == ""
	})
}

func checkGlobals(s source) {
	var leaks []leak
	helpers := s.declarations()
	for _, test := range s.tests() {
		if s.endsProcess(test) {
			continue
		}
		for target, value := range assigned(test) {
			v := s.variable(target)
			if !isPackageLevel(v) || s.inTestFile(v.Pos()) || s.isInitial(v, value) {
				continue
			}
			if !s.usedElsewhere(test, v, target) &&
				!s.mayRestore(test, helpers, func(n ast.Node) bool { return s.assigns(n, v) }) {
				leaks = append(leaks, leak{target, types.ExprString(target), "changed after this test; save it first and restore it with t.Cleanup", s.restoreInCleanup(test, target, v)})
			}
		}
	}
	s.warnOfLeaks(leaks)
}

func (s source) assigns(root ast.Node, v *types.Var) bool {
	for target := range assigned(root) {
		if s.variable(target) == v {
			return true
		}
	}
	return false
}

// usedElsewhere reports whether the test may save v, put it back, or expect a call to change it.
func (s source) usedElsewhere(test *ast.FuncDecl, v *types.Var, target ast.Expr) bool {
	return has(test, func(name *ast.Ident) bool { return s.TypesInfo.Uses[name] == v && !contains(target, name.Pos()) })
}

// isInitial reports a value that resets v rather than changes it.
func (s source) isInitial(v *types.Var, value ast.Expr) bool {
	for _, file := range s.Files {
		if !contains(file, v.Pos()) {
			continue
		}
		for target, initial := range assigned(file) {
			if target.Pos() == v.Pos() {
				return s.format(initial) == s.format(value)
			}
		}
	}
	return s.isEmpty(value)
}

// isEmpty reports nil, a zero constant, and a literal or make with no elements.
func (s source) isEmpty(e ast.Expr) bool {
	if literal, ok := e.(*ast.CompositeLit); ok {
		return len(literal.Elts) == 0
	}
	known := s.TypesInfo.Types[e]
	if known.Value == nil || known.Value.Kind() == constant.Unknown {
		return known.IsNil() || s.isCall(e, "make")
	}
	return slices.Contains([]string{`""`, "0", "false"}, known.Value.String())
}

// endsProcess reports a test that acts as a child process, where nothing comes after it.
func (s source) endsProcess(test *ast.FuncDecl) bool {
	return slices.ContainsFunc(test.Body.List, func(statement ast.Stmt) bool {
		branch, ok := statement.(*ast.IfStmt)
		return ok && s.calls(branch.Cond, "os.Getenv") &&
			(s.calls(branch.Body, "os.Exit") || has(branch.Body, func(*ast.ReturnStmt) bool { return true }))
	}) || s.calls(test, "os/exec.Command", "os/exec.CommandContext") && s.calls(test, "os.Getenv")
}

func (s source) declarations() map[types.Object]*ast.FuncDecl {
	declarations := map[types.Object]*ast.FuncDecl{}
	for f := range s.functions() {
		declarations[s.TypesInfo.Defs[f.Name]] = f
	}
	return declarations
}

// mayRestore reports whether the test defers something that might undo a change, or uses
// a function of its package that touches the same state, directly or through others.
func (s source) mayRestore(test *ast.FuncDecl, helpers map[types.Object]*ast.FuncDecl, touches func(ast.Node) bool) bool {
	return s.inHelpers(test, helpers, touches) || has(test, func(n ast.Node) bool {
		var later ast.Expr
		switch n := n.(type) {
		case *ast.DeferStmt:
			later = n.Call.Fun
			if touches(n) {
				return true
			}
		case *ast.CallExpr:
			if lastName(n) == "Cleanup" && len(n.Args) == 1 {
				later = n.Args[0]
			}
			if s.mayRegisterCleanup(n) {
				return true
			}
		}
		return later != nil && (touches(later) || s.isOpaque(later))
	})
}

// mayRegisterCleanup reports a call that gives t to another package's function, named as those are that save state.
func (s source) mayRegisterCleanup(call *ast.CallExpr) bool {
	callee := s.function(call)
	return callee != nil && callee.Pkg() != s.Pkg && (saving.MatchString(callee.Name()) || undoing.MatchString(callee.Name())) &&
		slices.ContainsFunc(call.Args, func(e ast.Expr) bool { return types.TypeString(s.TypesInfo.TypeOf(e), nil) == "*testing.T" })
}

var saving = regexp.MustCompile(`(?i)save|keep|preserve|isolate|snapshot|sandbox|setup`)

var undoing = regexp.MustCompile(`(?i)reset|restore|revert|unset|clean|clear|teardown`)

// isOpaque reports a function of unknown effect: the result of a call, as in defer save()(),
// a variable, or one from elsewhere whose name suggests that it undoes things.
func (s source) isOpaque(function ast.Expr) bool {
	_, isResult := function.(*ast.CallExpr)
	v := s.variable(function)
	return isResult || v != nil && v.Type().String() != "context.CancelFunc" ||
		has(function, func(name *ast.Ident) bool { return undoing.MatchString(name.Name) })
}

// inHelpers reports whether matches holds for a function of the package that the test uses, directly or through others.
func (s source) inHelpers(test *ast.FuncDecl, helpers map[types.Object]*ast.FuncDecl, matches func(ast.Node) bool) bool {
	seen := map[*ast.FuncDecl]bool{test: true}
	var viaHelper func(ast.Node) bool
	viaHelper = func(root ast.Node) bool {
		return has(root, func(name *ast.Ident) bool {
			helper := helpers[s.TypesInfo.Uses[name]]
			if helper == nil || seen[helper] {
				return false
			}
			seen[helper] = true
			return matches(helper) || viaHelper(helper)
		})
	}
	return viaHelper(test)
}
