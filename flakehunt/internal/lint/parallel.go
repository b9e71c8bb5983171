package lint

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/analysis"
)

var parallel = newCheck("parallel", `a parallel test changes the environment, the working directory or os.Stdout

These belong to the whole process, so the tests that run at the same time see
the change, even if it is undone afterwards.`, checkParallelChanges)

var earlyDefer = newCheck("defer", `a test defers cleaning up what its parallel subtests use

Parallel subtests continue only after the test's function has returned, and so
after its deferred calls.`, checkEarlyDefers)

var (
	processChanges = map[string]string{
		"os.Setenv": "the environment", "os.Unsetenv": "the environment", "os.Clearenv": "the environment",
		"os.Chdir": "the working directory", "syscall.Umask": "the umask",
	}
	processVariables = []string{"os.Args", "os.Stdin", "os.Stdout", "os.Stderr", "time.Local"}
)

func checkParallelChanges(s source) {
	for _, test := range s.tests() {
		if s.endsProcess(test) || s.takesSharedLock(test) {
			continue
		}
		for _, sc := range s.scopes(test) {
			marks := sc.parallelMarks()
			if len(marks) == 0 {
				continue
			}
			for n := range sc.nodes() {
				what := s.processChange(n)
				if what != "" && !s.inLoopOverEnviron(test, n) && (len(marks) > 1 || sc.parallel == nil || sc.parallel.Pos() < n.Pos()) {
					s.report(n, s.makeSerial(marks), "this parallel test changes %s for the tests that run beside it; remove t.Parallel, or pass the value in", what)
					break // the rest usually undo it
				}
			}
		}
	}
}

// processChange names the state of the process that n changes, or is "".
func (s source) processChange(n ast.Node) string {
	switch n := n.(type) {
	case *ast.CallExpr:
		return processChanges[s.callee(n)]
	case *ast.AssignStmt:
		for _, target := range n.Lhs {
			v := s.variable(target)
			if v != nil && v.Pkg() != nil && slices.Contains(processVariables, v.Pkg().Path()+"."+v.Name()) {
				return v.Pkg().Path() + "." + v.Name()
			}
		}
	}
	return ""
}

// inLoopOverEnviron reports code that probably gives each variable the value that it has.
func (s source) inLoopOverEnviron(test *ast.FuncDecl, n ast.Node) bool {
	return has(test, func(loop *ast.RangeStmt) bool { return contains(loop, n.Pos()) && s.isCall(loop.X, "os.Environ") })
}

// takesSharedLock reports a test that may keep the others out with a package-level mutex.
func (s source) takesSharedLock(test *ast.FuncDecl) bool {
	return has(test, func(call *ast.CallExpr) bool {
		method, ok := call.Fun.(*ast.SelectorExpr)
		return ok && method.Sel.Name == "Lock" && isPackageLevel(s.variable(method.X))
	})
}

func (s source) makeSerial(marks []ast.Stmt) analysis.SuggestedFix {
	fix := analysis.SuggestedFix{Message: "Remove t.Parallel"}
	for _, mark := range marks {
		fix.TextEdits = append(fix.TextEdits, s.deleteStatement(mark))
	}
	return fix
}

func checkEarlyDefers(s source) {
	for _, test := range s.tests() {
		scopes := s.scopes(test)
		for _, parent := range scopes {
			for n := range parent.nodes() {
				deferred, ok := n.(*ast.DeferStmt)
				if !ok || !parent.owns(deferred) {
					continue
				}
				for _, v := range s.released(deferred) {
					if slices.ContainsFunc(scopes, func(sub *scope) bool { return sub.parent == parent && s.usesInParallel(sub, v) }) {
						s.report(deferred, s.deferToCleanup(parent, deferred), "this runs before the parallel subtests that use %s; use t.Cleanup", v.Name())
						break
					}
				}
			}
		}
	}
}

// released lists the variables that a deferred call makes unusable.
func (s source) released(deferred *ast.DeferStmt) (released []*types.Var) {
	for call := range all[*ast.CallExpr](deferred) {
		method, isMethod := call.Fun.(*ast.SelectorExpr)
		var resource ast.Expr
		name := s.callee(call)
		switch {
		case name == "os.Remove" || name == "os.RemoveAll":
			resource = call.Args[0]
		case isMethod && slices.Contains([]string{"Close", "Stop", "Shutdown"}, method.Sel.Name):
			resource = method.X
		default:
			continue
		}
		v := s.variable(resource)
		if v != nil {
			released = append(released, v)
		}
	}
	return released
}

func (s source) usesInParallel(sub *scope, v *types.Var) bool {
	return sub.parallel != nil && has(sub.body, func(name *ast.Ident) bool {
		return s.TypesInfo.Uses[name] == v && name.Pos() > sub.parallel.Pos()
	})
}

// deferToCleanup gives no fix if the variables in the call may have other values by the time of the cleanup.
func (s source) deferToCleanup(in *scope, deferred *ast.DeferStmt) analysis.SuggestedFix {
	call := deferred.Call
	for target := range assigned(in.body) {
		v := s.variable(target)
		if v != nil && target.Pos() > deferred.End() && s.mentions(call, v) {
			return analysis.SuggestedFix{}
		}
	}
	if in.t == "" || s.calls(call, "recover") {
		return analysis.SuggestedFix{}
	}
	opening, closing, end := in.t+".Cleanup(func() { ", " })", call.End()
	signature, _ := s.TypesInfo.TypeOf(call.Fun).(*types.Signature)
	if signature != nil && signature.Params().Len() == 0 && signature.Results().Len() == 0 {
		opening, closing, end = in.t+".Cleanup(", ")", call.Lparen
	}
	return analysis.SuggestedFix{Message: "Use t.Cleanup", TextEdits: []analysis.TextEdit{
		replace(deferred.Pos(), call.Pos(), opening), replace(end, call.End(), closing),
	}}
}

func replace(from, to token.Pos, text string) analysis.TextEdit {
	return analysis.TextEdit{Pos: from, End: to, NewText: []byte(text)}
}
