// Package pin stores a replay as a small file, so that it becomes a test.
package pin

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/snag/snag/flakehunt/internal/build"
	"github.com/snag/snag/flakehunt/internal/goflags"
	"github.com/snag/snag/flakehunt/internal/replay"
	"github.com/snag/snag/flakehunt/internal/vary"
	"github.com/snag/snag/internal/textfile"
)

// Version is the format that this program writes, and the newest that it reads.
const Version = 1

// Extension ends every pin's name.
const Extension = ".pin"

// Pin is the file's content.
type Pin struct {
	Version int `yaml:"version"`
	// Dir is the package's directory, relative to the file's, with slashes.
	Dir   string   `yaml:"dir"`
	Run   string   `yaml:"run"`
	With  string   `yaml:"with,omitempty"`
	Hang  string   `yaml:"hang,omitempty"`
	Flags []string `yaml:"flags,omitempty"`
	Args  []string `yaml:"args,omitempty"`
}

// Find lists the pins among the paths, and in the directories among them. Finding none is an error.
func Find(paths []string) ([]string, error) {
	var pins []string
	for _, root := range paths {
		err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() && Is(path) {
				pins = append(pins, path)
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	if len(pins) == 0 {
		return nil, fmt.Errorf("no %s file in %s", Extension, strings.Join(paths, ", "))
	}
	return pins, nil
}

// Is reports whether a path has a pin's name.
func Is(path string) bool { return strings.EqualFold(filepath.Ext(path), Extension) }

// Load reads a pin as a replay request, with any further flags of go test after its own. The caller adds Count, Output and Say.
func Load(ctx context.Context, path string, flags ...string) (replay.Request, error) {
	text, err := textfile.Read(path)
	if err != nil {
		return replay.Request{}, err
	}
	p, lines, err := parse(text)
	if err != nil {
		return replay.Request{}, fmt.Errorf("%s: %w", path, err)
	}
	p.Flags = append(p.Flags, flags...)
	request, err := p.request(ctx, filepath.Dir(path))
	if field, ok := errors.AsType[*fieldError](err); ok {
		return request, fmt.Errorf("%s: line %d: %w", path, max(1, lines[field.name]), err)
	}
	return request, err
}

type fieldError struct {
	name string
	err  error
}

func (e *fieldError) Error() string { return e.name + ": " + e.err.Error() }

func (p Pin) request(ctx context.Context, from string) (request replay.Request, err error) {
	request = replay.Request{Flags: &goflags.Flags{}, Patterns: []string{"."}}
	if request.Conditions, err = vary.Parse(p.With); err != nil {
		return request, &fieldError{"with", err}
	}
	if p.Hang != "" {
		if request.Hang, err = time.ParseDuration(p.Hang); err != nil {
			return request, &fieldError{"hang", err}
		}
	}
	dir, err := filepath.Abs(filepath.Join(from, filepath.FromSlash(p.Dir)))
	if err == nil {
		_, err = os.Stat(dir)
	}
	if err != nil {
		return request, &fieldError{"dir", err}
	}
	if request.Toolchain, err = build.Open(ctx, dir); err != nil {
		return request, err
	}
	flags := flag.NewFlagSet("pin", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	request.Flags.Register(flags)
	if err := flags.Parse(append([]string{"-run", p.Run}, p.Flags...)); err != nil {
		return request, &fieldError{"flags", err}
	}
	if flags.NArg() > 0 {
		return request, &fieldError{"flags", fmt.Errorf("%q is not a flag", flags.Arg(0))}
	}
	request.Flags.Args = p.Args
	if err := request.Flags.Inherit(flags, request.Toolchain.GOFLAGS); err != nil {
		return request, &fieldError{"run", err}
	}
	return request, nil
}
