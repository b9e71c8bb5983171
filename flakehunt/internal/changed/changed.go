// Package changed says which packages' tests a change since a git ref can affect.
// Where it cannot tell, it includes the package.
package changed

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
)

// A Query names the change, and the packages as `go test` would be given them.
type Query struct {
	Dir        string // "" is the working directory
	Ref        string
	BuildFlags []string // such as -tags
	Patterns   []string
}

// Affected maps the import path of each affected package among the patterns to
// one changed file that affects it, named from the repository's root.
//
// The change is all that the working tree, untracked files included, has gained
// since its merge base with the ref.
func Affected(ctx context.Context, q Query) (map[string]string, error) {
	root, files, err := changedFiles(ctx, q.Dir, q.Ref)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", q.Ref, err)
	}
	graph, err := loadGraph(ctx, q)
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		graph.touch(filepath.Join(root, filepath.FromSlash(file)), file)
	}
	return graph.affected(), nil
}

// Digest identifies the content of the files that git tracks, in the repository around dir. It is "" outside a repository.
func Digest(ctx context.Context, dir string) string {
	tree, treeErr := run(ctx, dir, "git", "rev-parse", "HEAD^{tree}")
	diff, diffErr := run(ctx, dir, "git", "diff-index", "--patch", "--binary", "--full-index", "HEAD", "--")
	if treeErr != nil || diffErr != nil {
		return ""
	}
	return fmt.Sprintf("%.6x", sha256.Sum256([]byte(tree+diff)))
}

func mergeBase(ctx context.Context, dir, ref string) (root, base string, err error) {
	if root, err = run(ctx, dir, "git", "rev-parse", "--show-toplevel"); err != nil {
		return "", "", err
	}
	base, err = run(ctx, root, "git", "rev-parse", "--verify", "--quiet", "--end-of-options", ref+"^{commit}")
	if err != nil {
		return "", "", errors.New("git knows no such commit; a CI checkout may need `git fetch` or a greater depth")
	}
	// A shallow clone may lack the merge base. The ref itself is then used, which can only add files.
	if fork, err := run(ctx, root, "git", "merge-base", base, "HEAD"); err == nil {
		base = fork
	}
	return root, base, nil
}

func changedFiles(ctx context.Context, dir, ref string) (root string, files []string, err error) {
	root, base, err := mergeBase(ctx, dir, ref)
	if err != nil {
		return "", nil, err
	}
	tracked, err := run(ctx, root, "git", "diff", "--name-only", "--no-renames", "--ignore-submodules=none", "-z", base, "--")
	if err != nil {
		return "", nil, err
	}
	untracked, err := run(ctx, root, "git", "ls-files", "--others", "--exclude-standard", "-z")
	return resolve(root), strings.FieldsFunc(tracked+untracked, func(r rune) bool { return r == 0 }), err
}

func run(ctx context.Context, dir, program string, args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s %s: %w\n%s", program, args[0], err, bytes.TrimSpace(stderr.Bytes()))
	}
	return strings.TrimRight(string(out), "\r\n"), nil
}

// resolve follows links, since git does and the go command does not.
func resolve(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}
