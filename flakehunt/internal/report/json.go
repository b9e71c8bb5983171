package report

import (
	"encoding/json"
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
	var r Report
	if err := json.NewDecoder(textfile.NewReader(file)).Decode(&r); err != nil {
		return nil, fmt.Errorf("%s is not a report from flakehunt -json: %w", path, err)
	}
	switch {
	case r.Version > Version:
		return nil, fmt.Errorf("%s has format version %d, and this flakehunt reads up to %d: upgrade it", path, r.Version, Version)
	case r.Version < 1 || r.Packages == nil:
		return nil, fmt.Errorf("%s is not a report from flakehunt -json: it lacks a version or packages", path)
	}
	return &r, nil
}
