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
	for _, text := range []string{version1, strings.ReplaceAll(version1, "\n", "\r\n")} {
		got, err := parse([]byte(text))
		require.NoError(t, err)
		require.Equal(t, want, got)
	}
}

func TestBadPinsAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		version1 + "colour: red\n": "line 12",
		"version: 2\nnew: 1\n":     "upgrade",
		"run: ^TestA$\n":           "needs a version",
	} {
		_, err := parse([]byte(text))
		require.ErrorContains(t, err, want)
	}
}
