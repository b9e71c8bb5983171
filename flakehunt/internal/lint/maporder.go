package lint

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

var mapOrder = newCheck("maporder", `a slice built from a map is compared in order

Go varies the order of a range over a map. Small maps mostly give the order of
insertion, so such a test passes often enough to be committed.`, checkMapOrder, new(inMapOrder))

// inMapOrder marks a function that returns a slice in the order of a range over a map.
type inMapOrder struct{}

func (*inMapOrder) AFact()         {}
func (*inMapOrder) String() string { return "inMapOrder" }

func checkMapOrder(s source) {
	for f := range s.functions() {
		object := s.TypesInfo.Defs[f.Name]
		if object != nil && s.returnsMapOrder(f) {
			s.ExportObjectFact(object, new(inMapOrder))
		}
	}
	for _, f := range s.testCode() {
		for call := range all[*ast.CallExpr](f) {
			if !s.requiresOrder(f, call) {
				continue
			}
			unordered := slices.IndexFunc(call.Args, func(e ast.Expr) bool { return s.isInMapOrder(f, e) })
			if unordered >= 0 {
				s.warn(call, "%s is in the order of a range over a map, which varies; sort it first, or compare without order",
					types.ExprString(call.Args[unordered]))
			}
		}
	}
}

func (s source) returnsMapOrder(f *ast.FuncDecl) bool {
	if len(f.Body.List) == 0 {
		return false
	}
	last, ok := f.Body.List[len(f.Body.List)-1].(*ast.ReturnStmt)
	sortsLater := has(f, func(deferred *ast.DeferStmt) bool {
		return has(deferred, func(call *ast.CallExpr) bool { return strings.Contains(strings.ToLower(s.callee(call)), "sort") })
	})
	return ok && len(last.Results) > 0 && !sortsLater && s.isInMapOrder(f, last.Results[0])
}

// requiresOrder reports a comparison with a literal that accepts one order only.
func (s source) requiresOrder(f *ast.FuncDecl, call *ast.CallExpr) bool {
	if !s.comparesInOrder(call) || !slices.ContainsFunc(call.Args, func(e ast.Expr) bool { return s.orderMatters(s.valueOf(f, e)) }) {
		return false
	}
	// A condition that compares one variable twice accepts either of two orders.
	return !has(f, func(condition *ast.BinaryExpr) bool {
		return contains(condition, call.Pos()) && has(condition, func(other *ast.CallExpr) bool {
			return other != call && s.comparesInOrder(other) && slices.ContainsFunc(other.Args, func(e ast.Expr) bool {
				return s.variable(e) != nil && s.mentions(call, s.variable(e))
			})
		})
	})
}

func (s source) comparesInOrder(call *ast.CallExpr) bool {
	name := s.callee(call)
	switch lastName(call) {
	case "Equal", "Equalf", "EqualValues", "Exactly", "DeepEqual", "Diff":
		return name == "reflect.DeepEqual" || name == "slices.Equal" || strings.Contains(name, "stretchr/testify/") ||
			strings.Contains(name, "go-cmp/cmp.") && len(call.Args) == 2 // an option may sort
	}
	return false
}

// orderMatters reports a slice literal with two elements that differ.
func (s source) orderMatters(e ast.Expr) bool {
	literal, ok := e.(*ast.CompositeLit)
	return ok && is[*types.Slice](s.TypesInfo.TypeOf(e)) &&
		slices.ContainsFunc(literal.Elts, func(element ast.Expr) bool { return s.format(element) != s.format(literal.Elts[0]) })
}

func is[T types.Type](t types.Type) bool {
	if t == nil {
		return false
	}
	if parameter, ok := t.(*types.TypeParam); ok { // such as M in [M ~map[K]V]
		for embedded := range parameter.Underlying().(*types.Interface).EmbeddedTypes() {
			if union, ok := embedded.(*types.Union); ok {
				return is[T](union.Term(0).Type())
			}
		}
	}
	_, ok := t.Underlying().(T)
	return ok
}

// isInMapOrder reports whether e, an expression in f, is a slice in a map's order.
func (s source) isInMapOrder(f *ast.FuncDecl, e ast.Expr) bool {
	if !is[*types.Slice](s.TypesInfo.TypeOf(e)) {
		return false
	}
	if call, ok := e.(*ast.CallExpr); ok {
		return s.givesMapOrder(call)
	}
	v := s.variable(e)
	if v == nil {
		return false
	}
	filled := s.filledFromMap(f, v, e.Pos())
	return filled.IsValid() && !s.handled(f, v, filled, e.Pos())
}

func (s source) givesMapOrder(call *ast.CallExpr) bool {
	if s.callee(call) == "slices.Collect" {
		return s.rangesOverMap(call.Args[0])
	}
	callee := s.function(call)
	return callee != nil && s.ImportObjectFact(callee, new(inMapOrder))
}

func (s source) rangesOverMap(e ast.Expr) bool {
	return is[*types.Map](s.TypesInfo.TypeOf(e)) || s.isCall(e, "maps.Keys") || s.isCall(e, "maps.Values")
}

// filledFromMap finds the end of the last statement before use that leaves v in a map's order.
func (s source) filledFromMap(f *ast.FuncDecl, v *types.Var, use token.Pos) (end token.Pos) {
	for target, value := range assigned(f) {
		if call, ok := value.(*ast.CallExpr); ok && call.End() < use && s.variable(target) == v && s.givesMapOrder(call) {
			end = call.End()
		}
	}
	for loop := range all[*ast.RangeStmt](f) {
		if loop.End() < use && s.rangesOverMap(loop.X) && s.appendsEveryTime(loop, v) {
			end = max(end, loop.End())
		}
	}
	return end
}

// appendsEveryTime leaves out filtering loops, which may take their elements from a single entry.
func (s source) appendsEveryTime(loop *ast.RangeStmt, v *types.Var) bool {
	return !has(loop, func(*ast.BranchStmt) bool { return true }) && slices.ContainsFunc(loop.Body.List, func(statement ast.Stmt) bool {
		assign, ok := statement.(*ast.AssignStmt)
		if !ok || s.variable(assign.Lhs[0]) != v || !s.isCall(assign.Rhs[0], "append") {
			return false
		}
		appended := assign.Rhs[0].(*ast.CallExpr)
		return !appended.Ellipsis.IsValid() && s.usesEntry(loop, appended)
	})
}

// usesEntry reports whether e uses a variable of the loop or its body. If not, every order appends the same.
func (s source) usesEntry(loop *ast.RangeStmt, e ast.Expr) bool {
	return has(e, func(name *ast.Ident) bool {
		used := s.TypesInfo.Uses[name]
		return used != nil && contains(loop, used.Pos())
	})
}

// handled reports whether anything between from and to could have sorted v.
func (s source) handled(f *ast.FuncDecl, v *types.Var, from, to token.Pos) bool {
	harmless := map[ast.Expr]bool{}
	for call := range all[*ast.CallExpr](f) {
		if s.callee(call) == "len" || lastName(call) == "Len" {
			for _, argument := range call.Args {
				harmless[argument] = true
			}
		}
	}
	return has(f, func(name *ast.Ident) bool {
		return s.TypesInfo.Uses[name] == v && from <= name.Pos() && name.Pos() < to && !harmless[name]
	})
}
