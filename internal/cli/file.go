package cli

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2/maybe"

	"github.com/snag/snag/internal/textfile"
)

// A ReportKind recognises the reports that one flag writes. A new report replaces no other file.
type ReportKind struct {
	Name    string // with its article: "a JSON report of snag check"
	Matches func(content io.Reader) bool
}

// JSONReport is the kind of report that is a JSON object with all of these fields.
func JSONReport(name string, fields ...string) ReportKind {
	return ReportKind{Name: name, Matches: func(content io.Reader) bool {
		var object map[string]json.RawMessage
		decoder := json.NewDecoder(content)
		if decoder.Decode(&object) != nil || decoder.More() {
			return false
		}
		for _, field := range fields {
			if object[field] == nil {
				return false
			}
		}
		return true
	}}
}

// MarkedReport is the kind of report that has mark near its start.
func MarkedReport(name, mark string) ReportKind {
	return ReportKind{Name: name, Matches: func(content io.Reader) bool {
		const nearStart = 512
		head, err := io.ReadAll(io.LimitReader(content, nearStart))
		return err == nil && bytes.Contains(head, []byte(mark))
	}}
}

// CheckReport is CheckWritable, and also refuses a file that holds anything but an earlier report of this kind.
func CheckReport(path string, kind ReportKind, inputs ...string) error {
	if err := CheckWritable(path, inputs...); err != nil || path == "-" || !hasContent(path) {
		return err
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close() //nolint:errcheck // read only
	if !kind.Matches(textfile.NewReader(file)) {
		return fmt.Errorf("will not overwrite %s: it is not %s; choose another file, or remove this one", path, kind.Name)
	}
	return nil
}

func hasContent(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && info.Size() > 0
}

// CheckWritable refuses a report path that WriteReport could not write, so that no long
// search is lost to it, or that is one of the inputs. "" (no report) and "-" (stdout) are fine.
func CheckWritable(path string, inputs ...string) error {
	if path == "" || path == "-" {
		return nil
	}
	if existing, err := os.Stat(path); err == nil {
		if existing.IsDir() {
			return fmt.Errorf("cannot write %s: it is a directory", path)
		}
		for _, input := range inputs {
			if read, err := os.Stat(input); err == nil && existing.Mode().IsRegular() && os.SameFile(read, existing) {
				return fmt.Errorf("cannot write %s: it is also the input", path)
			}
		}
	}
	if isSpecial(path) {
		return nil
	}
	probe, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+".*")
	if err != nil {
		return cannotWrite(path, err)
	}
	return errors.Join(probe.Close(), os.Remove(probe.Name()))
}

// WriteReport has write fill the file at path. Except on Windows, a regular file
// changes all at once or not at all. The path "-" means stdout, and "" no report.
func WriteReport(path string, stdout io.Writer, write func(io.Writer) error) error {
	switch path {
	case "":
		return nil
	case "-":
		buffer := bufio.NewWriter(stdout)
		if err := write(buffer); err != nil {
			return err
		}
		return buffer.Flush()
	}
	var content bytes.Buffer
	if err := write(&content); err != nil {
		return cannotWrite(path, err)
	}
	writeFile := maybe.WriteFile
	if isSpecial(path) {
		writeFile = os.WriteFile
	}
	if err := writeFile(path, content.Bytes(), 0o644); err != nil {
		return cannotWrite(path, err)
	}
	return nil
}

// isSpecial reports a device, pipe or link, which a rename would replace instead of filling.
func isSpecial(path string) bool {
	link, linkErr := os.Lstat(path)
	target, targetErr := os.Stat(path)
	return linkErr == nil && targetErr == nil && !link.Mode().IsRegular() && !target.IsDir()
}

// cannotWrite names the user's file instead of the temporary one.
func cannotWrite(path string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}
