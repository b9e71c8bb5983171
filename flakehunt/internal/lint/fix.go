package lint

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"go/format"
	"go/parser"
	"go/token"
	"io"
	"maps"
	"os"
	"slices"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ast/astutil"

	"github.com/snag/snag/internal/cli"
)

// An edit replaces a range of bytes in the file of its warning.
type edit struct {
	from, to int
	text     string
}

func editsOf(files *token.FileSet, d analysis.Diagnostic) (edits []edit) {
	for _, fix := range d.SuggestedFixes {
		for _, e := range fix.TextEdits {
			edits = append(edits, edit{files.Position(e.Pos).Offset, files.Position(e.End).Offset, string(e.NewText)})
		}
	}
	return edits
}

// Fixable reports whether the warning comes with a fix.
func (w Warning) Fixable() bool { return len(w.edits) > 0 }

// Fix applies the warnings' fixes to their files, and sets Fixed on those that it applied.
// A fix that overlaps an earlier one is left for the next time.
func Fix(warnings []Warning) error {
	byFile := map[string][]*Warning{}
	for i, w := range warnings {
		if w.Fixable() {
			byFile[w.file] = append(byFile[w.file], &warnings[i])
		}
	}
	var problems []error
	for _, path := range slices.Sorted(maps.Keys(byFile)) {
		problems = append(problems, fixFile(path, byFile[path]))
	}
	return errors.Join(problems...)
}

func fixFile(path string, warnings []*Warning) error {
	original, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if len(original) != warnings[0].fileSize {
		return fmt.Errorf("%s is not fixed: it differs from the file that was checked", path)
	}
	var edits []edit
	var applied []*Warning
	for _, w := range warnings {
		if !slices.ContainsFunc(w.edits, func(e edit) bool { return slices.ContainsFunc(edits, e.conflictsWith) }) {
			edits, applied = append(edits, w.edits...), append(applied, w)
		}
	}
	fixed, err := tidy(apply(original, edits))
	if err != nil {
		return fmt.Errorf("%s is not fixed: %w", path, err)
	}
	if bytes.Contains(original, []byte("\r\n")) {
		fixed = bytes.ReplaceAll(fixed, []byte("\n"), []byte("\r\n"))
	}
	err = cli.WriteReport(path, nil, func(w io.Writer) error {
		_, err := w.Write(fixed)
		return err
	})
	for _, w := range applied {
		w.Fixed = err == nil
	}
	return err
}

func (e edit) conflictsWith(other edit) bool {
	return e != other && e.from < other.to && other.from < e.to
}

func apply(text []byte, edits []edit) []byte {
	slices.SortFunc(edits, func(a, b edit) int {
		return cmp.Or(cmp.Compare(a.from, b.from), cmp.Compare(a.to, b.to), cmp.Compare(a.text, b.text))
	})
	var out []byte
	done := 0
	for _, e := range slices.Compact(edits) {
		out = append(append(out, text[done:e.from]...), e.text...)
		done = e.to
	}
	return append(out, text[done:]...)
}

// tidy formats a file, and drops the import of os, the only one whose last use a fix can remove.
func tidy(text []byte) ([]byte, error) {
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, "", text, parser.ParseComments)
	if err != nil {
		return nil, err
	}
	if !astutil.UsesImport(file, "os") {
		astutil.DeleteImport(files, file, "os")
	}
	var out bytes.Buffer
	err = format.Node(&out, files, file)
	return out.Bytes(), err
}
