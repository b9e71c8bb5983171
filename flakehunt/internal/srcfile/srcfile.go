// Package srcfile reads the user's code, to quote a line and to know what is on it.
package srcfile

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"iter"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/snag/snag/flakehunt/internal/report"
)

// Line is a line of a file, whose path is as the test binary knows it.
type Line struct {
	File   string
	Number int
}

// Tree is the code around one package. It is safe for concurrent use.
type Tree struct {
	Dir                string // the package's
	Module, ModulePath string // its module's root and path
	// AnyLanguage allows files that do not end in .go.
	AnyLanguage bool

	files sync.Map // path → []string

	listed, parsed sync.Once
	packageFiles   []string
	messages       []Message
}

// Path is where a file is on disk. A bare name, as t.Log prints, is in the package's
// directory, and with -trimpath a file's path starts with its module's.
func (t *Tree) Path(file string) string {
	rest, trimmed := strings.CutPrefix(file, t.ModulePath+"/")
	if trimmed && t.ModulePath != "" {
		return filepath.Join(t.Module, rest)
	}
	if !strings.ContainsAny(file, `/\`) {
		return filepath.Join(t.Dir, file)
	}
	return filepath.FromSlash(file)
}

// Owns reports whether the file is the module's own, and not vendored.
func (t *Tree) Owns(file string) bool {
	relative, err := filepath.Rel(t.Module, t.Path(file))
	return err == nil && filepath.IsLocal(relative) && !strings.HasPrefix(filepath.ToSlash(relative), "vendor/") && t.lines(file) != nil
}

// At spells a line relative to the module root, a dependency's by its module and version, and no line as "".
func (t *Tree) At(line Line) string {
	if line.File == "" {
		return ""
	}
	name := line.File
	_, inCache, cached := strings.Cut(name, "/pkg/mod/")
	if cached && !t.Owns(name) {
		name = inCache
	} else if relative, err := filepath.Rel(t.Module, t.Path(name)); err == nil && t.lines(name) != nil {
		name = filepath.ToSlash(relative)
	}
	return fmt.Sprintf("%s:%d", name, line.Number)
}

func (t *Tree) lines(file string) []string {
	path := t.Path(file)
	if cached, ok := t.files.Load(path); ok {
		return cached.([]string)
	}
	var lines []string
	if t.AnyLanguage || strings.HasSuffix(path, ".go") {
		if text, err := os.ReadFile(path); err == nil {
			lines = strings.Split(strings.ReplaceAll(string(text), "\r\n", "\n"), "\n")
		}
	}
	t.files.Store(path, lines)
	return lines
}

// Text is the line's code with single spaces and no comment, or "" if it cannot be read.
func (t *Tree) Text(line Line) string {
	lines := t.lines(line.File)
	if line.Number < 1 || line.Number > len(lines) {
		return ""
	}
	code, _, _ := strings.Cut(lines[line.Number-1], " // ")
	return strings.Join(strings.Fields(code), " ")
}

// Identity tells a line from the others of its function without using its number: by what it
// checks, and by how many lines before it check the same.
func (t *Tree) Identity(line Line) string {
	subject := t.subject(line)
	if subject == "" {
		return ""
	}
	repeats := 0
	for earlier := range t.above(line) {
		if t.subject(earlier) == subject {
			repeats++
		}
	}
	return subject + strings.Repeat("'", repeats)
}

var passesOnError, setsError = regexp.MustCompile(`^[^"]*\berr\)$`), regexp.MustCompile(`\berr :?= `)

// subject is a line's text. That of t.Fatal(err), which a function has many of, is joined to the line that sets err.
func (t *Tree) subject(line Line) string {
	text := t.Text(line)
	if passesOnError.MatchString(text) {
		for earlier := range t.above(line) {
			setter := t.Text(earlier)
			if setsError.MatchString(setter) && !strings.HasPrefix(setter, "//") {
				return setter + " " + text
			}
		}
	}
	return text
}

// above yields the lines before one in its function, the nearest first.
func (t *Tree) above(line Line) iter.Seq[Line] {
	return func(yield func(Line) bool) {
		lines := t.lines(line.File)
		for number := line.Number; number > 1 && !strings.HasPrefix(lines[number-1], "func ") && yield(Line{line.File, number - 1}); {
			number--
		}
	}
}

// Excerpt is the line with a few on either side.
func (t *Tree) Excerpt(line Line) report.Excerpt {
	const around = 4
	lines := t.lines(line.File)
	if line.Number < 1 || line.Number > len(lines) {
		return report.Excerpt{}
	}
	first := max(1, line.Number-around)
	return report.Excerpt{FirstLine: first, Lines: lines[first-1 : min(len(lines), line.Number+around)]}
}

// OpenLoop finds the innermost loop around a line that has no
// counter: `for {` or `for condition {`.
func (t *Tree) OpenLoop(line Line) (loop Line, found bool) {
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, t.Path(line.File), nil, parser.SkipObjectResolution)
	if err != nil {
		return Line{}, false
	}
	for node := range ast.Preorder(file) {
		statement, isFor := node.(*ast.ForStmt)
		if !isFor || statement.Post != nil && statement.Cond != nil {
			continue
		}
		first := files.Position(node.Pos()).Line
		if first <= line.Number && line.Number <= files.Position(node.End()).Line {
			loop, found = Line{File: line.File, Number: first}, true
		}
	}
	return loop, found
}
