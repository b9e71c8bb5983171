package lint

import (
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"
)

var sleep = newCheck("sleep", `a sleep stands in for synchronisation with a goroutine

The test starts a goroutine or hands over a callback, sleeps, and then expects
its work to be done or its server to be up. On a busy machine it is late.`, checkSleeps)

func checkSleeps(s source) {
	for _, f := range s.testCode() {
		if !s.calls(f, "time.Sleep") || s.mayRunInBubble(f) {
			continue
		}
		for block := range all[*ast.BlockStmt](f) {
			for i, statement := range block.List {
				if pause, ok := statement.(*ast.ExprStmt); ok && s.isCall(pause.X, "time.Sleep") {
					s.checkSleep(pause, block.List[:i], block.List[i+1:])
				}
			}
		}
	}
}

// mayRunInBubble reports code for testing/synctest, where a sleep does wait for the other goroutines.
func (s source) mayRunInBubble(f *ast.FuncDecl) bool {
	const bubble = "testing/synctest.Test"
	helpers := s.declarations()
	startsBubble := func(call *ast.CallExpr) bool {
		helper := helpers[s.function(call)]
		return s.callee(call) == bubble || helper != nil && s.calls(helper, bubble)
	}
	if has(f, startsBubble) {
		return true
	}
	return slices.ContainsFunc(s.Files, func(file *ast.File) bool {
		return s.inTestFile(file.Pos()) && has(file, func(call *ast.CallExpr) bool {
			return startsBubble(call) && has(call, func(name *ast.Ident) bool { return s.TypesInfo.Uses[name] == s.TypesInfo.Defs[f.Name] })
		})
	})
}

// checkSleep looks back from a sleep, as far as a statement that really waits, for work that it was meant to cover.
func (s source) checkSleep(pause ast.Stmt, before, after []ast.Stmt) {
	end := slices.IndexFunc(after, waits)
	if end >= 0 {
		after = after[:end]
	}
	next := slices.IndexFunc(after, func(statement ast.Stmt) bool { return !isLocking(statement) })
	if next < 0 {
		return
	}
	for i, start := range slices.Backward(before) {
		_, isGo := start.(*ast.GoStmt)
		if isGo && has(start, isServerCall) && slices.ContainsFunc(after, func(statement ast.Stmt) bool { return has(statement, isClientCall) }) {
			s.warn(pause, "sleeping does not ensure that the server is listening; call net.Listen before the go statement, or use httptest")
			return
		}
		if handsOverLock(start) {
			return
		}
		for _, v := range s.writtenLater(start) {
			readAlready := slices.ContainsFunc(before[i+1:], func(statement ast.Stmt) bool { return s.mentions(statement, v) })
			if !readAlready && s.expectsChange(after[next], v) {
				s.warn(pause, "sleeping does not ensure that %s has been set; wait on a channel or a sync.WaitGroup, or use testing/synctest", v.Name())
				return
			}
		}
		if waits(start) || !isGo && s.calls(start, "time.Sleep") {
			return
		}
	}
}

func (s source) isCall(e ast.Expr, name string) bool {
	call, ok := e.(*ast.CallExpr)
	return ok && s.callee(call) == name
}

func isServerCall(call *ast.CallExpr) bool {
	return strings.HasPrefix(lastName(call), "ListenAndServe")
}

func isClientCall(call *ast.CallExpr) bool {
	name := lastName(call)
	return strings.HasPrefix(name, "Dial") || slices.Contains([]string{"Get", "Post", "Head", "Do"}, name)
}

func isLocking(statement ast.Stmt) bool {
	return has(statement, func(call *ast.CallExpr) bool {
		return slices.Contains([]string{"Lock", "RLock", "Unlock", "RUnlock"}, lastName(call))
	})
}

// handsOverLock reports a goroutine that releases a lock which it did not take, so that taking it waits for the goroutine.
func handsOverLock(statement ast.Stmt) bool {
	calls := func(name string) bool {
		return has(statement, func(call *ast.CallExpr) bool { return lastName(call) == name })
	}
	return calls("Unlock") && !calls("Lock")
}

var failing = regexp.MustCompile(`^(Error|Fatal|Fail|panic)`)

func failsTest(call *ast.CallExpr) bool { return failing.MatchString(lastName(call)) }

var waiting = regexp.MustCompile(`(?i)wait|eventually|retry|poll|until|^(stop|close|shutdown|flush)`)

// waits reports a statement that may block on another goroutine, or poll for it.
func waits(statement ast.Stmt) (found bool) {
	ast.Inspect(statement, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.GoStmt, *ast.DeferStmt, *ast.FuncLit:
			return false
		case *ast.SelectStmt:
			found = true
		case *ast.ForStmt:
			found = found || n.Post == nil || has(n, isPause)
		case *ast.RangeStmt:
			found = found || len(n.Body.List) == 0 || has(n, isPause) // an empty one drains a channel
		case *ast.UnaryExpr:
			found = found || n.Op == token.ARROW
		case *ast.CallExpr:
			found = found || waiting.MatchString(lastName(n))
		}
		return !found
	})
	return found
}

func isPause(call *ast.CallExpr) bool {
	return lastName(call) == "Sleep" || lastName(call) == "Gosched"
}

var atomicWrite = regexp.MustCompile(`^(Add|Store|Inc)(Int32|Int64|Uint32|Uint64)?$`)

// isConcurrent looks for a sign that the statement's functions run on another goroutine:
// a callback without one may just as well be called before the sleep begins.
func (s source) isConcurrent(statement ast.Stmt) bool {
	return has(statement, func(*ast.GoStmt) bool { return true }) || isLocking(statement) ||
		has(statement, func(call *ast.CallExpr) bool {
			return s.callee(call) == "time.AfterFunc" || strings.Contains(s.callee(call), "atomic.")
		})
}

// writtenLater lists the outer variables that the statement's function literals assign or store to.
func (s source) writtenLater(statement ast.Stmt) (written []*types.Var) {
	_, deferred := statement.(*ast.DeferStmt)
	if deferred || !s.isConcurrent(statement) {
		return nil
	}
	for body := range all[*ast.FuncLit](statement) {
		var targets []ast.Expr
		for target := range assigned(body) {
			targets = append(targets, target)
		}
		for step := range all[*ast.IncDecStmt](body) {
			targets = append(targets, step.X)
		}
		for call := range all[*ast.CallExpr](body) {
			method, ok := call.Fun.(*ast.SelectorExpr)
			if !ok || !atomicWrite.MatchString(lastName(call)) || !strings.Contains(s.callee(call), "atomic.") {
				continue
			}
			targets = append(targets, method.X)
			for address := range all[*ast.UnaryExpr](call) {
				targets = append(targets, address.X)
			}
		}
		for _, target := range targets {
			v := s.variable(target)
			if v != nil && !contains(statement, v.Pos()) {
				written = append(written, v)
			}
		}
	}
	return written
}

// expectsChange reports an assertion that v has left its zero value. A check that
// nothing has happened yet is a correct use of a sleep: a late goroutine cannot fail it.
func (s source) expectsChange(statement ast.Stmt, v *types.Var) bool {
	againstSomething := func(operands ...ast.Expr) bool {
		return slices.ContainsFunc(operands, func(e ast.Expr) bool { return s.mentions(e, v) }) &&
			!slices.ContainsFunc(operands, s.isEmpty)
	}
	switch statement := statement.(type) {
	case *ast.IfStmt:
		if !has(statement.Body, failsTest) || slices.ContainsFunc(statement.Body.List, waits) {
			return false
		}
		switch failsIf := ast.Unparen(statement.Cond).(type) {
		case *ast.UnaryExpr:
			return failsIf.Op == token.NOT && againstSomething(failsIf.X)
		case *ast.BinaryExpr:
			return (failsIf.Op == token.NEQ || failsIf.Op == token.LSS) && againstSomething(failsIf.X, failsIf.Y) ||
				failsIf.Op == token.EQL && s.mentions(failsIf.X, v) && s.isEmpty(failsIf.Y)
		}
	case *ast.ExprStmt:
		call, ok := statement.X.(*ast.CallExpr)
		return ok && slices.Contains([]string{"True", "Equal", "EqualValues", "Len", "NotEmpty", "NotZero"}, lastName(call)) &&
			againstSomething(call.Args...) && !has(call, func(*ast.BinaryExpr) bool { return true })
	}
	return false
}
