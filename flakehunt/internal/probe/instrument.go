package probe

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// The kinds of mark, as in the overlay's probe_steps.hook.go.
const (
	beforePlain = iota
	beforeCall
	afterOther
	afterAssignment
)

// Instrument returns the marked text of the Go files in dir, by path. Every line keeps its number.
func Instrument(dir string) (map[string][]byte, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{}
	for _, entry := range entries {
		if entry.IsDir() || !strings.HasSuffix(entry.Name(), ".go") {
			continue
		}
		path := filepath.Join(dir, entry.Name())
		text, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		if marked, ok := mark(entry.Name(), text); ok {
			files[path] = marked
		}
	}
	return files, nil
}

type insertion struct {
	offset int
	text   string
}

// mark leaves alone a file that has no statement, uses cgo, or does not parse and so cannot be part of the build.
func mark(name string, text []byte) (marked []byte, ok bool) {
	positions := token.NewFileSet()
	file, err := parser.ParseFile(positions, name, text, parser.SkipObjectResolution)
	if err != nil || slices.ContainsFunc(file.Imports, func(spec *ast.ImportSpec) bool { return spec.Path.Value == `"C"` }) {
		return nil, false
	}
	hook := "FlakehuntWatch"
	if strings.HasSuffix(name, "_test.go") {
		hook = "FlakehuntStep"
	}
	offset := positions.File(file.Pos()).Offset
	var insertions []insertion
	for node := range ast.Preorder(file) {
		for _, statement := range statementsIn(node) {
			call := func(kind int) string {
				return fmt.Sprintf("flakehuntHooks.%s(%q, %d, %d)", hook, name, positions.PositionFor(statement.Pos(), false).Line, kind)
			}
			insertions = append(insertions, insertion{offset(statement.Pos()), call(kindBefore(statement)) + "; "})
			if kind, returns := kindAfter(statement); returns {
				insertions = append(insertions, insertion{offset(statement.End()), "; " + call(kind)})
			}
		}
	}
	if len(insertions) == 0 {
		return nil, false
	}
	insertions = append(insertions, insertion{offset(file.Name.End()), `; import flakehuntHooks "testing"`})
	slices.SortStableFunc(insertions, func(a, b insertion) int { return cmp.Compare(a.offset, b.offset) })
	copied := 0
	for _, next := range insertions {
		marked, copied = append(append(marked, text[copied:next.offset]...), next.text...), next.offset
	}
	return append(marked, text[copied:]...), true
}

func statementsIn(node ast.Node) (statements []ast.Stmt) {
	switch node := node.(type) {
	case *ast.BlockStmt:
		statements = node.List
	case *ast.CaseClause:
		statements = node.Body
	case *ast.CommClause:
		statements = node.Body
	}
	return slices.DeleteFunc(slices.Clone(statements), func(statement ast.Stmt) bool {
		switch statement.(type) {
		case *ast.CaseClause, *ast.CommClause, *ast.EmptyStmt:
			return true
		}
		return false
	})
}

func kindBefore(statement ast.Stmt) int {
	for node := range ast.Preorder(statement) {
		if _, isCall := node.(*ast.CallExpr); isCall {
			return beforeCall
		}
	}
	return beforePlain
}

// kindAfter gives no mark to a statement that may be the one that ends its function, since the compiler would then miss a return.
func kindAfter(statement ast.Stmt) (kind int, marked bool) {
	switch statement := statement.(type) {
	case *ast.AssignStmt:
		if statement.Tok == token.DEFINE {
			return afterOther, true
		}
		return afterAssignment, true
	case *ast.IncDecStmt:
		return afterAssignment, true
	case *ast.ExprStmt:
		return afterOther, !isPanic(statement.X)
	case *ast.GoStmt, *ast.DeferStmt, *ast.SendStmt, *ast.DeclStmt:
		return afterOther, true
	}
	return 0, false
}

func isPanic(expression ast.Expr) bool {
	call, isCall := ast.Unparen(expression).(*ast.CallExpr)
	if !isCall {
		return false
	}
	function, isName := ast.Unparen(call.Fun).(*ast.Ident)
	return isName && function.Name == "panic"
}
