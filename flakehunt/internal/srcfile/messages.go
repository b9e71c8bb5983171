package srcfile

import (
	"cmp"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"iter"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Use says what the code does with a message. Of two messages that match a line, the one with the smaller Use is preferred.
type Use int

// The uses of a message.
const (
	BeforeExit Use = iota // as in log.Fatal, or printed right before os.Exit
	InError
	Printed
)

// A Message is a string literal that the package prints or puts into an error.
type Message struct {
	Format string
	Use    Use
	At     Line

	pieces []string // the text between its verbs
}

// listFiles lists the Go files in the package's directory.
func (t *Tree) listFiles() []string {
	t.listed.Do(func() {
		entries, _ := os.ReadDir(t.Dir)
		for _, entry := range entries {
			if strings.HasSuffix(entry.Name(), ".go") {
				t.packageFiles = append(t.packageFiles, filepath.Join(t.Dir, entry.Name()))
			}
		}
	})
	return t.packageFiles
}

// Search yields the lines of the package's files that match, with their submatches.
func (t *Tree) Search(pattern *regexp.Regexp) iter.Seq2[Line, []string] {
	return func(yield func(Line, []string) bool) {
		for _, file := range t.listFiles() {
			for i, text := range t.lines(file) {
				parts := pattern.FindStringSubmatch(text)
				if parts != nil && !yield(Line{file, i + 1}, parts) {
					return
				}
			}
		}
	}
}

// MessageFor finds the literal in the package that a line of output was most likely made from.
func (t *Tree) MessageFor(output string) (Message, bool) {
	t.parsed.Do(t.readMessages)
	i := slices.IndexFunc(t.messages, func(m Message) bool { return m.matches(output) })
	if i < 0 {
		return Message{}, false
	}
	return t.messages[i], true
}

func (m Message) matches(output string) bool {
	for _, piece := range m.pieces {
		var found bool
		if _, output, found = strings.Cut(output, piece); !found {
			return false
		}
	}
	return true
}

func (m Message) fixedLength() int { return len(strings.Join(m.pieces, "")) }

var (
	verb     = regexp.MustCompile(`%[-+# \d.*\[\]]*[a-zA-Z%]`)
	printing = regexp.MustCompile(`^(F?[Pp]rint|Log|Debug|Info|Warn|Error|Write)`)
)

func (t *Tree) readMessages() {
	for _, path := range t.listFiles() {
		files := token.NewFileSet()
		file, err := parser.ParseFile(files, path, nil, parser.SkipObjectResolution)
		if err != nil {
			continue
		}
		beforeExit := callsBeforeExit(file)
		for node := range ast.Preorder(file) {
			call, ok := node.(*ast.CallExpr)
			if !ok {
				continue
			}
			message, ok := messageOf(call, beforeExit[call])
			if ok {
				message.At = Line{path, files.Position(call.Pos()).Line}
				t.messages = append(t.messages, message)
			}
		}
	}
	slices.SortStableFunc(t.messages, func(a, b Message) int {
		return cmp.Or(cmp.Compare(a.Use, b.Use), cmp.Compare(b.fixedLength(), a.fixedLength()))
	})
}

func messageOf(call *ast.CallExpr, beforeExit bool) (m Message, ok bool) {
	receiver, name := calleeOf(call)
	switch {
	case receiver == "t" || receiver == "b" || receiver == "tb": // the testing package says where its messages come from
		return m, false
	case beforeExit || strings.HasPrefix(name, "Fatal"):
		m.Use = BeforeExit
	case receiver == "errors" || receiver == "fmt" && name == "Errorf":
		m.Use = InError
	case printing.MatchString(name):
		m.Use = Printed
	default:
		return m, false
	}
	for _, argument := range call.Args {
		if literal, ok := argument.(*ast.BasicLit); ok && literal.Kind == token.STRING {
			text, _ := strconv.Unquote(literal.Value)
			text = strings.TrimSpace(text)
			m.Format = text[strings.LastIndexByte(text, '\n')+1:]
			break
		}
	}
	m.pieces = verb.Split(m.Format, -1)
	const shortest = 3 // less would match any line
	return m, len(strings.Trim(strings.Join(m.pieces, ""), " :")) >= shortest
}

func calleeOf(call *ast.CallExpr) (receiver, name string) {
	switch callee := call.Fun.(type) {
	case *ast.Ident:
		return "", callee.Name
	case *ast.SelectorExpr:
		return types.ExprString(callee.X), callee.Sel.Name
	}
	return "", ""
}

// callsBeforeExit finds the calls whose next statement is os.Exit.
func callsBeforeExit(file *ast.File) map[*ast.CallExpr]bool {
	calls := map[*ast.CallExpr]bool{}
	for node := range ast.Preorder(file) {
		var statements []ast.Stmt
		switch node := node.(type) {
		case *ast.BlockStmt:
			statements = node.List
		case *ast.CaseClause:
			statements = node.Body
		case *ast.CommClause:
			statements = node.Body
		}
		for i := 1; i < len(statements); i++ {
			call, next := callIn(statements[i-1]), callIn(statements[i])
			if call != nil && next != nil && types.ExprString(next.Fun) == "os.Exit" {
				calls[call] = true
			}
		}
	}
	return calls
}

func callIn(statement ast.Stmt) *ast.CallExpr {
	expression, ok := statement.(*ast.ExprStmt)
	if !ok {
		return nil
	}
	call, _ := expression.X.(*ast.CallExpr)
	return call
}
