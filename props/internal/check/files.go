package check

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/snag/snag/internal/textfile"
	"github.com/snag/snag/props/internal/rule"
	"github.com/snag/snag/props/scenario"
)

// A File is a scenario and where it was read.
type File struct {
	Path     string
	Scenario scenario.Scenario
}

// A Listing is the files in and below a directory, in order.
type Listing struct {
	Scenarios []string
	// OtherJSON are the JSON files that are not scenarios, such as reports.
	OtherJSON []string
}

// Find lists the YAML and JSON files in and below a directory. It follows links and passes over
// hidden files. A path that is not a directory is listed as it is.
func Find(path string) (Listing, error) {
	info, err := os.Stat(path)
	if err != nil || !info.IsDir() {
		return Listing{Scenarios: []string{path}}, err
	}
	var listing Listing
	err = listing.addDirectory(path, map[string]bool{})
	return listing, err
}

// addDirectory enters each directory once, however many links lead to it.
func (l *Listing) addDirectory(dir string, entered map[string]bool) error {
	resolved, err := filepath.Abs(dir)
	if err == nil {
		resolved, err = filepath.EvalSymlinks(resolved)
	}
	if err != nil || entered[resolved] {
		return err
	}
	entered[resolved] = true
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		info, statErr := os.Stat(path) // if it fails for a scenario, so will loading it
		extension := strings.ToLower(filepath.Ext(path))
		switch {
		case strings.HasPrefix(entry.Name(), "."):
		case statErr == nil && info.IsDir():
			err = errors.Join(err, l.addDirectory(path, entered))
		case extension == ".json" && isOtherJSON(path):
			l.OtherJSON = append(l.OtherJSON, path)
		case extension == ".json" || extension == ".yaml" || extension == ".yml":
			l.Scenarios = append(l.Scenarios, path)
		}
	}
	return err
}

// isOtherJSON reports whether a file is valid JSON with neither a setup nor a list of steps.
func isOtherJSON(path string) bool {
	text, err := textfile.Read(path)
	if err != nil || !json.Valid(text) {
		return false
	}
	var parts struct{ Plan, Capacity, Fair, Quota, Steps json.RawMessage }
	if json.Unmarshal(text, &parts) != nil {
		return true
	}
	return parts.Plan == nil && parts.Capacity == nil && parts.Fair == nil && parts.Quota == nil && !bytes.HasPrefix(parts.Steps, []byte("["))
}

// Load reads the scenarios. It returns the good files along with the errors of the others.
func (l Listing) Load() (files []File, err error) {
	for _, path := range l.Scenarios {
		s, loadErr := scenario.Load(path)
		err = errors.Join(err, loadErr)
		if loadErr == nil {
			files = append(files, File{path, s})
		}
	}
	return files, err
}

// LoadAll reads the scenarios that Find lists.
func LoadAll(path string) ([]File, error) {
	listing, err := Find(path)
	if err != nil {
		return nil, err
	}
	return listing.Load()
}

// Locate says where in a file a violation of this outcome lies, as "path:line: step n".
func (o Outcome) Locate(file File, v rule.Violation) string {
	steps := o.Run.Scenario.Steps
	switch {
	case len(steps) > 0 && (len(steps) > len(file.Scenario.Steps) || &steps[0] != &file.Scenario.Steps[0]):
		return fmt.Sprintf("%s: %s of a variation that 'snag shrink' shows", file.Path, Where(v))
	case v.Step < 0 || v.Step >= len(steps) || steps[v.Step].Line == 0:
		return fmt.Sprintf("%s: %s", file.Path, Where(v))
	}
	return fmt.Sprintf("%s:%d: %s", file.Path, steps[v.Step].Line, Where(v))
}
