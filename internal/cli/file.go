package cli

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// CheckWritable refuses a report path that WriteReport could not write, so that no long
// search is lost to it, or that is one of the inputs. "" (no report) and "-" (stdout) are fine.
func CheckWritable(path string, inputs ...string) error {
	for _, input := range inputs {
		read, _ := os.Stat(input)
		if written, err := os.Stat(path); err == nil && written.Mode().IsRegular() && os.SameFile(read, written) {
			return fmt.Errorf("cannot write %s: it is also the input", path)
		}
	}
	if path == "" || path == "-" || isSpecial(path) {
		return nil
	}
	draft, err := createDraft(path)
	if err != nil {
		return err
	}
	return errors.Join(draft.Close(), os.Remove(draft.Name()))
}

// WriteReport has write fill the file at path, which changes all at once or not at all.
// The path "-" means stdout, and "" no report.
func WriteReport(path string, stdout io.Writer, write func(io.Writer) error) error {
	switch {
	case path == "":
		return nil
	case path == "-":
		return buffered(stdout, write)
	case isSpecial(path):
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_TRUNC, 0)
		if err != nil {
			return err
		}
		return errors.Join(buffered(file, write), file.Close())
	}
	draft, err := createDraft(path)
	if err != nil {
		return err
	}
	err = errors.Join(buffered(draft, write), draft.Chmod(0o644), draft.Close())
	if err == nil {
		err = os.Rename(draft.Name(), path)
	}
	if err != nil {
		return errors.Join(fmt.Errorf("cannot write %s: %w", path, err), os.Remove(draft.Name()))
	}
	return nil
}

// isSpecial reports a device, pipe or link, which a rename would replace instead of filling.
func isSpecial(path string) bool {
	link, linkErr := os.Lstat(path)
	target, targetErr := os.Stat(path)
	return linkErr == nil && targetErr == nil && !link.Mode().IsRegular() && !target.IsDir()
}

func createDraft(path string) (*os.File, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return nil, fmt.Errorf("cannot write %s: it is a directory", path)
	}
	draft, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+".*")
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fmt.Errorf("cannot write %s: %w", path, pathErr.Err)
	}
	return draft, err
}

func buffered(w io.Writer, write func(io.Writer) error) error {
	buffer := bufio.NewWriter(w)
	if err := write(buffer); err != nil {
		return err
	}
	return buffer.Flush()
}
