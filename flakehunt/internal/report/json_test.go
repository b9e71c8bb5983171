package report_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/snag/snag/flakehunt/internal/report"
)

func TestReadTakesOneWholeReport(t *testing.T) {
	const one = "{\"version\": 1,\n\"packages\": []}\n"
	read := func(text string) error {
		path := filepath.Join(t.TempDir(), "r.json")
		require.NoError(t, os.WriteFile(path, []byte(text), 0o644))
		_, err := report.Read(path)
		return err
	}
	require.NoError(t, read("\ufeff"+one+"\r\n\n"))
	for text, want := range map[string]string{
		one + one:                  "line 3: more follows the end of the report",
		one + "\n]":                "line 4: more follows the end of the report",
		"":                         "it is empty",
		one[:20]:                   "it is cut short",
		"{\n\"version\": 1,,}":     "line 2: invalid character ','",
		"{\n\n\"version\": \"1\"}": "line 3: version cannot be a JSON string",
	} {
		require.ErrorContains(t, read(text), want, text)
	}
}
