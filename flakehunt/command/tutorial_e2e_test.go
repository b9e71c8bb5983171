//go:build e2e

package command

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/snag/snag/internal/cli"
)

// tutorialStep is a block of commands, and the block of lines that their output must hold.
var tutorialStep = regexp.MustCompile("(?s)```sh\n(.*?)```\n```\n(.*?)```")

func TestTheTutorialsCommandsPrintWhatItShows(t *testing.T) {
	text, err := os.ReadFile("../../docs/tutorial.md")
	require.NoError(t, err)
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS("../../docs/tutorial")))
	steps := tutorialStep.FindAllStringSubmatch(string(text), -1)
	require.Len(t, steps, strings.Count(string(text), "```sh"), "each block of commands has one of output")
	for _, step := range steps {
		var printed string
		for line := range strings.Lines(step[1]) {
			want := cli.Clean
			if strings.Contains(line, "# exits 1") {
				want = cli.Findings
			}
			out := finish(t, command(t, dir, "sh", "-c", line))
			require.Equal(t, want, out.Status, "%s%s%s", line, out.Stdout, out.Stderr)
			printed += out.Stdout
		}
		for line := range strings.Lines(step[2]) {
			require.Contains(t, printed, strings.TrimSpace(line))
		}
	}

	goMod, err := os.ReadFile(filepath.Join(dir, "go.mod"))
	require.NoError(t, err)
	require.Equal(t, "module example.com/shop\n\ngo 1.22\n", string(goMod))
	require.NoFileExists(t, filepath.Join(dir, "go.sum"))

	withoutFlakehunt := command(t, dir, "go", "test", "./regressions")
	withoutFlakehunt.Env = append(withoutFlakehunt.Env, "PATH="+filepath.Join(goEnv(t, "GOROOT"), "bin"))
	require.Contains(t, finish(t, withoutFlakehunt).Stdout, "the pins cannot be replayed without flakehunt")
}
