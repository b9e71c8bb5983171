package report

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/snag/snag/internal/cli"
	"github.com/snag/snag/internal/textfile"
)

// Kind recognises what WriteJSON wrote.
var Kind = cli.JSONReport("a report from flakehunt -json", "version", "packages", "findings")

// WriteJSON writes the stored form of the report.
func (r *Report) WriteJSON(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", " ")
	return encoder.Encode(r)
}

// Read opens a report that WriteJSON wrote.
func Read(path string) (*Report, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // read only
	text, err := io.ReadAll(textfile.NewReader(file))
	if err != nil {
		return nil, err
	}
	var r Report
	decoder := json.NewDecoder(bytes.NewReader(text))
	if err := decoder.Decode(&r); err != nil {
		return nil, fmt.Errorf("%s is not a report from flakehunt -json: %s", path, describeJSONError(text, err))
	}
	rest := bytes.TrimSpace(text[decoder.InputOffset():])
	switch {
	case r.Version > Version:
		return nil, fmt.Errorf("%s has format version %d, and this flakehunt reads up to %d: upgrade it", path, r.Version, Version)
	case r.Version < 1 || r.Packages == nil:
		return nil, fmt.Errorf("%s is not a report from flakehunt -json: it lacks a version or packages", path)
	case len(rest) > 0:
		line := lineAt(text, decoder.InputOffset()+int64(bytes.Index(text[decoder.InputOffset():], rest)))
		return nil, fmt.Errorf("%s: line %d: more follows the end of the report; give each report as a file of its own", path, line)
	}
	return &r, nil
}

func describeJSONError(text []byte, err error) string {
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Sprintf("line %d: %v", lineAt(text, syntax.Offset-1), err)
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Sprintf("line %d: %s cannot be a JSON %s", lineAt(text, wrong.Offset-1), cmp.Or(wrong.Field, "a report"), wrong.Value)
	}
	switch {
	case errors.Is(err, io.EOF):
		return "it is empty"
	case errors.Is(err, io.ErrUnexpectedEOF):
		return "it is cut short"
	}
	return err.Error()
}

func lineAt(text []byte, offset int64) int {
	return 1 + bytes.Count(text[:max(0, min(offset, int64(len(text))))], []byte("\n"))
}
