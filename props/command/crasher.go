package command

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/snag/snag/internal/cli"
	"github.com/snag/snag/internal/textfile"
	"github.com/snag/snag/props/internal/engine"
	"github.com/snag/snag/props/internal/gen"
	"github.com/snag/snag/props/internal/world"
	"github.com/snag/snag/props/internal/worlds/catalog"
	"github.com/snag/snag/props/scenario"
)

var (
	crasherHead  = []byte("go test fuzz v1")
	crasherValue = regexp.MustCompile(`^\s*\[\]byte\((.*)\)\s*$`)
)

// readFailure reads a scenario or a Go fuzz crasher.
func readFailure(ctx context.Context, operand string, subject world.Subject, streams cli.Streams) (failureInput, error) {
	if isInline(operand) {
		file, err := readScenario(operand, streams.In)
		return failureInput{Scenario: file.Scenario}, err
	}
	s := failureInput{stem: strings.TrimSuffix(filepath.Base(operand), filepath.Ext(operand))}
	text, err := textfile.Read(operand)
	if err != nil {
		return s, err
	}
	values, isCrasher := bytes.CutPrefix(text, crasherHead)
	if !isCrasher {
		s.Scenario, err = scenario.Parse(operand, bytes.NewReader(text))
		return s, err
	}
	var data string
	match := crasherValue.FindSubmatch(values)
	if match != nil {
		data, err = strconv.Unquote(string(match[1]))
	}
	if match == nil || err != nil {
		return s, fmt.Errorf("%s:2: expected one []byte value, as the crashers of props.Fuzz hold", operand)
	}
	dir, test := fuzzTestOf(operand)
	if dir != "" {
		fmt.Fprintf(streams.Err, "running %s on the crasher\n", cli.Printable(test))
		return askTest(ctx, dir, test, filepath.Base(operand))
	}
	fmt.Fprintf(streams.Err, "the crasher is not in its package's testdata/fuzz, so it is read as an input for %s\n", cli.Printable(subject.Name))
	worlds, err := catalog.Supported(subject.Capabilities)
	if err == nil {
		s.Scenario = catalog.Draw(gen.Bytes([]byte(data)), worlds, subject.Capabilities)
	}
	return s, err
}

// fuzzTestOf returns the package directory and fuzz test that a crasher is filed under, if it is.
func fuzzTestOf(crasher string) (dir, test string) {
	path, err := filepath.Abs(crasher)
	corpus := filepath.Dir(path)
	dir, filed := strings.CutSuffix(filepath.Dir(corpus), filepath.Join("testdata", "fuzz"))
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if err == nil && filed && strings.HasSuffix(entry.Name(), "_test.go") {
			return dir, filepath.Base(corpus)
		}
	}
	return "", ""
}

// askTest has the fuzz test itself decode and minimize its crasher. What the bytes
// mean depends on the target's capabilities, and only the test can run a target written in Go.
func askTest(ctx context.Context, dir, test, name string) (failureInput, error) {
	scratch, err := os.MkdirTemp("", "snag-")
	if err != nil {
		return failureInput{}, err
	}
	defer os.RemoveAll(scratch) //nolint:errcheck // only scratch
	answer := filepath.Join(scratch, "scenario.yaml")
	command := exec.CommandContext(ctx, "go", "test", "-count=1", "-run", "^"+regexp.QuoteMeta(test)+"$/^"+regexp.QuoteMeta(name)+"$", ".")
	command.Dir = dir
	command.Env = append(command.Environ(), engine.HandOverEnv+"="+answer)
	output, runErr := command.CombinedOutput()
	if _, err := os.Stat(answer); err != nil {
		if len(output) == 0 && runErr != nil {
			output = []byte(runErr.Error())
		}
		return failureInput{}, fmt.Errorf("%s gave no scenario; expected a test that calls props.Fuzz. go test said:\n  %s", test, indented("  ", string(output)))
	}
	s := failureInput{stem: name}
	s.Scenario, err = scenario.Load(answer)
	if s.Breaks != nil {
		s.stem, s.minimal = s.Breaks.Kind, true
	}
	return s, err
}
