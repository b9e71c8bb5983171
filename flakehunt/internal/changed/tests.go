package changed

import (
	"context"
	"errors"
	"go/ast"
	"go/doc"
	"go/parser"
	"go/printer"
	"go/token"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
)

// Base is a copy of the repository as it was at the merge base with a ref.
type Base struct {
	Commit string

	root, copyRoot string
}

// OpenBase writes the copy into an empty directory, and changes nothing in the repository around dir.
func OpenBase(ctx context.Context, dir, ref, into string) (Base, error) {
	root, commit, err := mergeBase(ctx, dir, ref)
	if err != nil {
		return Base{}, err
	}
	b := Base{Commit: commit, root: resolve(root), copyRoot: filepath.Join(into, filepath.Base(root))}
	for _, args := range [][]string{{"read-tree", commit}, {"checkout-index", "--all", "--prefix=" + b.copyRoot + "/"}} {
		cmd := exec.CommandContext(ctx, "git", args...)
		cmd.Dir, cmd.Env = root, append(os.Environ(), "GIT_INDEX_FILE="+filepath.Join(into, ".index"))
		if output, err := cmd.CombinedOutput(); err != nil {
			return Base{}, errors.Join(err, errors.New(strings.TrimSpace(string(output))))
		}
	}
	return b, nil
}

// Path is where a directory of the working tree is in the copy.
func (b Base) Path(dir string) string {
	relative, _ := filepath.Rel(b.root, resolve(dir))
	return filepath.Join(b.copyRoot, relative)
}

// Tests says of each function in a package's test files whether it is new or changed since the base.
// One has changed if its code has, or that of anything in the test files that it names, directly or not.
// Comments other than an example's output, formatting and a move to another file do not count.
func (b Base) Tests(dir string) (isNew, isChanged map[string]bool) {
	before, now := declarationsIn(b.Path(dir)), declarationsIn(dir)
	isNew, isChanged = map[string]bool{}, map[string]bool{}
	for name, d := range now {
		isNew[name], isChanged[name] = before[name].code == "", before[name].code != d.code
	}
	for spreading := true; spreading; {
		spreading = false
		for name, d := range now {
			for _, used := range d.names {
				if isChanged[used] && !isChanged[name] {
					isChanged[name], spreading = true, true
				}
			}
		}
	}
	return isNew, isChanged
}

// A declaration is all the code under one top-level name. A type's includes its methods.
type declaration struct {
	code  string
	names []string // the identifiers in it
}

func declarationsIn(dir string) map[string]declaration {
	declarations := map[string]declaration{}
	add := func(name string, node ast.Node) {
		var code strings.Builder
		_ = printer.Fprint(&code, token.NewFileSet(), node) // without the file's positions, the layout is always the same
		d := declarations[name]
		d.code += code.String()
		for part := range ast.Preorder(node) {
			if identifier, ok := part.(*ast.Ident); ok {
				d.names = append(d.names, identifier.Name)
			}
		}
		declarations[name] = d
	}
	entries, _ := os.ReadDir(dir) // a new package has no directory at the base
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), "_test.go") {
			continue
		}
		path := filepath.Join(dir, entry.Name())
		if file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution); err == nil {
			eachDeclaration(file, add)
		}
		// An example's last comment is its assertion.
		if file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ParseComments); err == nil {
			for _, example := range doc.Examples(file) {
				add("Example"+example.Name, &ast.BasicLit{Kind: token.STRING, Value: strconv.Quote(example.Output)})
			}
		}
	}
	return declarations
}

func eachDeclaration(file *ast.File, do func(name string, node ast.Node)) {
	for _, decl := range file.Decls {
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			do(ownerOf(decl), decl)
		case *ast.GenDecl:
			for _, spec := range decl.Specs {
				switch spec := spec.(type) {
				case *ast.TypeSpec:
					do(spec.Name.Name, spec)
				case *ast.ValueSpec:
					for _, name := range spec.Names {
						do(name.Name, spec)
					}
				}
			}
		}
	}
}

// ownerOf is a function's name, or a method's type.
func ownerOf(function *ast.FuncDecl) string {
	if function.Recv != nil && len(function.Recv.List) > 0 {
		for part := range ast.Preorder(function.Recv.List[0].Type) {
			if identifier, ok := part.(*ast.Ident); ok {
				return identifier.Name
			}
		}
	}
	return function.Name.Name
}
