package mutation

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
)

// otherOperators lists what each operator is replaced by: the opposite, and for an order the other boundary too.
var otherOperators = map[token.Token][]token.Token{
	token.LSS: {token.GEQ, token.LEQ}, token.LEQ: {token.GTR, token.LSS},
	token.GTR: {token.LEQ, token.GEQ}, token.GEQ: {token.LSS, token.GTR},
	token.EQL: {token.NEQ}, token.NEQ: {token.EQL},
	token.ADD: {token.SUB}, token.SUB: {token.ADD},
	token.MUL: {token.QUO}, token.QUO: {token.MUL}, token.REM: {token.MUL},
	token.LAND: {token.LOR}, token.LOR: {token.LAND},
}

// otherFunctions is otherOperators for the methods of resource.Vector and for min and max.
var otherFunctions = map[string]string{"Add": "Sub", "Sub": "Add", "Min": "Max", "Max": "Min", "min": "max", "max": "min"}

// replacementsOf returns the source of each expression that may stand for this one.
func (r *rewriter) replacementsOf(expr ast.Expr) (replacements []string) {
	typed := r.info.Types[expr]
	basic, isBasic := typed.Type.(*types.Basic)
	isBool := isBasic && basic.Info()&types.IsBoolean != 0
	isNumber := isBasic && basic.Info()&types.IsNumeric != 0
	switch {
	case typed.Value != nil && isBool:
		return []string{"!" + r.sourceOf(expr)}
	case typed.Value != nil && isNumber:
		return []string{"(" + r.sourceOf(expr) + ") + 1"}
	case typed.Value != nil:
		return nil
	}
	switch expr := expr.(type) {
	case *ast.BinaryExpr:
		if !isBool && !isNumber {
			return nil
		}
		for _, operator := range otherOperators[expr.Op] {
			replacements = append(replacements, fmt.Sprintf("(%s) %s (%s)", r.sourceOf(expr.X), operator, r.sourceOf(expr.Y)))
		}
	case *ast.UnaryExpr:
		if expr.Op == token.NOT {
			return []string{r.sourceOf(expr.X)}
		}
	case *ast.CallExpr:
		if isBool {
			return []string{"!" + r.sourceOf(expr)}
		}
		return r.otherCalls(expr)
	}
	return replacements
}

func (r *rewriter) otherCalls(call *ast.CallExpr) []string {
	name, isName := call.Fun.(*ast.Ident)
	if selector, ok := call.Fun.(*ast.SelectorExpr); ok {
		selection := r.info.Selections[selector]
		name, isName = selector.Sel, selection != nil && selection.Kind() == types.MethodVal
	}
	if !isName || otherFunctions[name.Name] == "" {
		return nil
	}
	return []string{r.source(call.Pos(), name.Pos()) + otherFunctions[name.Name] + r.source(name.End(), call.End())}
}

// removable reports whether the code still compiles without a statement.
func removable(node ast.Node) bool {
	switch node := node.(type) {
	case *ast.AssignStmt:
		return node.Tok != token.DEFINE
	case *ast.IncDecStmt, *ast.ExprStmt, *ast.BranchStmt:
		return true
	}
	return false
}
