//go:build e2e

package changed_test

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/tools/txtar"

	"github.com/snag/snag/flakehunt/internal/changed"
)

const workspace = `
-- go.work --
go 1.26
use ./app
use ./lib
-- .gitignore --
*.log
-- README.md --
-- lib/go.mod --
module lib
go 1.26
-- lib/lib.go --
package lib
-- app/go.mod --
module app
go 1.26
-- app/testdata/shared.json --
-- app/base/base.go --
package base
import _ "lib"
-- app/base/base_test.go --
package base
-- app/base/outer_test.go --
package base_test
import _ "app/helper"
-- app/base/testdata/in.txt --
-- app/helper/helper.go --
package helper
import _ "app/base"
-- app/top/top.go --
package top
import _ "app/base"
import _ "app/web"
-- app/web/web.go --
package web
import "embed"
//go:embed static
var files embed.FS
-- app/web/static/a.css --
-- app/web/static/b.css --
-- app/web/notes.txt --
-- app/apart/apart_test.go --
package apart
import "path/filepath"
var input = filepath.Join("..", "testdata", "shared.json")
-- app/base/_golden/want.go --
-- app/cmd/tool/main.go --
package main
import _ "app/only"
-- app/only/only.go --
package only
-- app/runs/runs_test.go --
package runs
var tool = "../cmd/tool"
-- app/apart/slow_test.go --
//go:build slow
package apart
import _ "app/web"
`

func git(t *testing.T, dir string, args ...string) {
	t.Helper()
	cmd := exec.Command("git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"}, args...)...)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, "git %v: %s", args, out)
}

func repository(t *testing.T) string {
	t.Helper()
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("needs git")
	}
	dir := filepath.Join(t.TempDir(), "with space")
	files, err := txtar.FS(txtar.Parse([]byte(workspace)))
	require.NoError(t, err)
	require.NoError(t, os.CopyFS(dir, files))
	git(t, dir, "init", "-q", "-b", "main")
	git(t, dir, "add", ".")
	git(t, dir, "commit", "-q", "-m", "start")
	return dir
}

func edit(t *testing.T, dir, name string) {
	t.Helper()
	path := filepath.Join(dir, name)
	text, err := os.ReadFile(path)
	if err != nil && strings.HasSuffix(name, ".go") {
		text = []byte("package " + filepath.Base(filepath.Dir(path)))
	}
	require.NoError(t, os.WriteFile(path, append(text, '\n'), 0o644))
}

func affected(t *testing.T, q changed.Query) string {
	t.Helper()
	q.Dir, q.Ref = filepath.Join(q.Dir, "app"), "main"
	if q.Patterns == nil {
		q.Patterns = []string{"./..."}
	}
	because, err := changed.Affected(t.Context(), q)
	require.NoError(t, err)
	return strings.ReplaceAll(strings.Join(slices.Sorted(maps.Keys(because)), " "), "app/", "")
}

func TestAffected(t *testing.T) {
	dir := repository(t)
	for _, c := range []struct{ edit, remove, tags, pattern, want string }{
		{want: ""},
		{edit: "README.md", want: ""},
		{edit: "app/top/ignored.log", want: ""},
		{edit: "app/top/top.go", want: "top"},
		{edit: "app/base/base.go", want: "base helper top"},
		{edit: "app/base/base_test.go", want: "base"},
		{edit: "app/base/untracked é.go", want: "base helper top"},
		{edit: "app/base/testdata/in.txt", want: "base"},
		{edit: "app/base/_golden/want.go", want: "base"},
		{edit: "app/only/only.go", want: "cmd/tool only runs"},
		{edit: "app/testdata/shared.json", want: "apart"},
		{edit: "app/helper/helper.go", want: "base helper"},
		{edit: "app/helper/helper.go", pattern: "./base", want: "base"},
		{edit: "app/web/notes.txt", want: "web"},
		{edit: "app/web/static/a.css", want: "top web"},
		{edit: "app/web/web.go", tags: "slow", want: "apart top web"},
		{remove: "app/web/static/b.css", want: "top web"},
		{remove: "app/web", want: "top"},
		{edit: "lib/lib.go", want: "base helper top"},
		{edit: "lib/go.mod", want: "base helper top"},
		{edit: "app/go.mod", want: "apart base cmd/tool helper only runs top web"},
		{edit: "go.work", want: "apart base cmd/tool helper only runs top web"},
	} {
		q := changed.Query{Dir: dir, BuildFlags: []string{"-tags=" + c.tags}}
		if c.pattern != "" {
			q.Patterns = []string{c.pattern}
		}
		if c.edit != "" {
			edit(t, dir, c.edit)
		}
		if c.remove != "" {
			require.NoError(t, os.RemoveAll(filepath.Join(dir, c.remove)))
		}
		require.Equal(t, c.want, affected(t, q), "%+v", c)
		git(t, dir, "checkout", "-q", ".")
		git(t, dir, "clean", "-qfdx")
	}
}

func TestWorkOnTheRefSinceTheForkIsNotOurs(t *testing.T) {
	dir := repository(t)
	git(t, dir, "branch", "topic")
	edit(t, dir, "app/base/base.go")
	git(t, dir, "commit", "-qam", "theirs")
	git(t, dir, "checkout", "-q", "topic")
	edit(t, dir, "app/top/top.go")
	git(t, dir, "commit", "-qam", "ours")
	require.Equal(t, "top", affected(t, changed.Query{Dir: dir}))

	link := filepath.Join(t.TempDir(), "link")
	require.NoError(t, os.Symlink(dir, link))
	require.Equal(t, "top", affected(t, changed.Query{Dir: link}))
}

func TestUnknownRef(t *testing.T) {
	dir := repository(t)
	for _, ref := range []string{"origin/main", "--output=x"} {
		_, err := changed.Affected(t.Context(), changed.Query{Dir: dir, Ref: ref})
		require.ErrorContains(t, err, ref+": git knows no such commit")
	}
}

func TestDigestFollowsTrackedFilesOnly(t *testing.T) {
	dir := t.TempDir()
	write := func(name, text string) {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
	}
	write("a.py", "1")
	for _, args := range [][]string{{"init"}, {"add", "."}, {"-c", "user.name=t", "-c", "user.email=t@example.com", "-c", "commit.gpgsign=false", "commit", "-m", "a"}} {
		out, err := exec.Command("git", append([]string{"-C", dir}, args...)...).CombinedOutput()
		require.NoError(t, err, string(out))
	}
	committed := changed.Digest(t.Context(), dir)
	require.NotEmpty(t, committed)
	write("out.xml", "results")
	write("a.py", "1")
	require.Equal(t, committed, changed.Digest(t.Context(), dir), "results and a file's time make no difference")
	write("a.py", "2")
	require.NotEqual(t, committed, changed.Digest(t.Context(), dir))
}
