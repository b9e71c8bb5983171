package protocol

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestLikelyMistake(t *testing.T) {
	for line, want := range map[string]string{
		``:                                "two newlines",
		`starting up`:                     "write logs to stderr",
		`{'verdict': 'accepted'}`:         "json.dumps",
		`{`:                               "one line",
		`"accepted"`:                      "no other JSON value",
		`{"verdict":true}`:                `"verdict" is a JSON bool, but must be a string`,
		`{"memory":2.0,"vcores":1}`:       `"memory" is a JSON number 2.0, but must be a whole number`,
		`{"memory":"2","vcores":1}`:       "without quotes",
		`{"ok":True}`:                     "not JSON",
		`{"ok":true}{"verdict":"accept"}`: "not JSON",
	} {
		err := json.Unmarshal([]byte(line), new(answer))
		require.Error(t, err, "reading %s", line)
		require.Contains(t, likelyMistake([]byte(line), err), want, "explaining %s", line)
	}
}

func TestQuoteIsShortAndPrintable(t *testing.T) {
	quoted := quote([]byte("\x1b[2J" + strings.Repeat("é", 500)))
	require.NotContains(t, quoted, "\x1b")
	require.Less(t, len(quoted), 250, "bytes quoted of a reply of 1,004")
}

func TestGreeting(t *testing.T) {
	for _, c := range []struct{ line, warning, err string }{
		{line: `{"name":"mine","supports":["plan"],"protocol":1}`},
		{line: `{"supports":["plan"],"one_of_only":true}`, warning: `unknown field "one_of_only"`},
		{line: `{"supports":["plan"],"steps":["add","upsert"]}`, warning: `unknown step "upsert"`},
		{line: `{"supports":["plan"],"policies":["no_overcommit"]}`, warning: `unknown policy "no_overcommit"`},
		{line: `{"name":"mine"}`, err: `"supports"`},
		{line: `{"supports":"plan"}`, err: "must be an array"},
		{line: `{"error":"unknown request"}`, err: "unknown request"},
	} {
		var warnings strings.Builder
		capabilities, err := readGreeting([]byte(c.line), "program", &warnings)
		if c.err != "" {
			require.ErrorContains(t, err, c.err, c.line)
			continue
		}
		require.NoError(t, err, c.line)
		require.NotEmpty(t, capabilities.Name, c.line)
		require.Contains(t, warnings.String(), c.warning, c.line)
		require.Equal(t, c.warning == "", warnings.Len() == 0, "%s gave the warnings %q", c.line, warnings.String())
	}
}
