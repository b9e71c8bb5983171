package pin

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// version1 is a pin as the first release wrote it. It must stay readable.
const version1 = `# TestA failed under these conditions:
# got 1
version: 1
dir: ../plan
run: ^TestA$
with: schedule=go@a.go:17#2+10ms
hang: 2s
flags:
- -tags=slow
args:
- -colour=red
`

func TestVersion1Opens(t *testing.T) {
	want := Pin{1, "../plan", "^TestA$", "schedule=go@a.go:17#2+10ms", "2s", []string{"-tags=slow"}, []string{"-colour=red"}}
	for _, text := range []string{version1, strings.ReplaceAll(version1, "\n", "\r\n"), "---\n" + version1 + "---\n", strings.Replace(version1, "run:", "Run:", 1)} {
		got, _, err := parse([]byte(text))
		require.NoError(t, err)
		require.Equal(t, want, got)
	}
}

func TestBadPinsAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		version1 + "colour: red\n":    `line 12: a pin has no field "colour"; want version, dir,`,
		version1 + "with: map=1\n":    "line 12: with is also given on line 6",
		version1 + "---\n" + version1: "line 15: a second pin starts here",
		"":                            "the file is empty; want the lines",
		"# only a comment\n":          "the file is empty",
		"- TestA\n":                   "line 1: this is not a pin",
		"version: one\n":              "line 1: version: want a whole number",
		"version: 1\nflags: -short\n": "line 2: flags: want a list",
		"version: 1\nrun: [a]\n":      "line 2: run: want text",
		"version: 1\nrun: 'a\n":       "not valid YAML",
		"version: 2\nnew: 1\n":        "upgrade",
		"run: ^TestA$\n":              "needs a version",
	} {
		_, _, err := parse([]byte(text))
		require.ErrorContains(t, err, want)
	}
}
