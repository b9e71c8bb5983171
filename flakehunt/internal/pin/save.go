package pin

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/snag/snag/flakehunt/internal/replay"
	"github.com/snag/snag/internal/cli"
	"github.com/snag/snag/internal/textfile"
)

var notInNames = regexp.MustCompile(`[^\pL\pN]+`)

// Save writes a failed replay into dir, never over another file. If an equal pin
// is there already, it returns that one's path and false.
func Save(dir string, request replay.Request, outcome replay.Outcome) (path string, created bool, err error) {
	p, err := pinOf(dir, request, outcome)
	if err != nil {
		return "", false, err
	}
	existing, _ := Find([]string{dir})
	for _, path := range existing {
		if text, err := textfile.Read(path); err == nil {
			if old, _, err := parse(text); err == nil && reflect.DeepEqual(old, p) {
				return path, false, nil
			}
		}
	}
	body, err := yaml.Dump(p, yaml.WithLineWidth(-1))
	if err != nil {
		return "", false, err
	}
	f := outcome.Failures[0]
	text := fmt.Sprintf("# %s failed under these conditions:\n# %s\n%s", cli.Printable(f.Test), cli.Printable(f.Says), body)
	name := []rune(strings.Trim(notInNames.ReplaceAllString(filepath.Base(outcome.Package.Dir)+" "+f.Test, "-"), "-"))
	path, err = create(filepath.Join(dir, string(name[:min(len(name), 60)])), text)
	return path, true, err
}

func pinOf(dir string, request replay.Request, outcome replay.Outcome) (Pin, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return Pin{}, err
	}
	relative, err := filepath.Rel(dir, outcome.Package.Dir)
	p := Pin{Version: Version, Dir: filepath.ToSlash(relative), Run: request.Flags.Run, With: outcome.Conditions.String(), Flags: request.Flags.Words()}
	if len(request.Flags.Args) > 0 {
		p.Args = request.Flags.Args
	}
	if request.Hang > 0 {
		p.Hang = request.Hang.String()
	}
	return p, err
}

func create(stem, text string) (string, error) {
	if err := os.MkdirAll(filepath.Dir(stem), 0o755); err != nil {
		return "", err
	}
	for n, path := 2, stem+Extension; ; n, path = n+1, fmt.Sprintf("%s-%d%s", stem, n, Extension) {
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
		if errors.Is(err, fs.ErrExist) {
			continue
		}
		if err != nil {
			return "", err
		}
		_, err = file.WriteString(text)
		return path, errors.Join(err, file.Close())
	}
}
