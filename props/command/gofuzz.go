package command

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
)

// A goFuzzer is faultfuzz's test binary, built with coverage for the fuzzer.
type goFuzzer struct{ scratch, binary string }

func buildGoFuzzer(ctx context.Context, stderr io.Writer) (*goFuzzer, error) {
	scratch, err := os.MkdirTemp("", "snag-")
	if err != nil {
		return nil, err
	}
	f := &goFuzzer{scratch, filepath.Join(scratch, "fuzz.exe")}
	fmt.Fprintln(stderr, "building the fuzz targets")
	build := exec.CommandContext(ctx, "go", "test", "-c", "-tags=power", "-fuzz=.", "-o", f.binary, "github.com/snag/snag/props/internal/engine/faultfuzz")
	if output, err := build.CombinedOutput(); err != nil {
		f.remove()
		return nil, fmt.Errorf("go-fuzz needs Go, and a clone of Snag as the working directory: %w\n%s", err, output)
	}
	return f, nil
}

func (f *goFuzzer) remove() {
	if f != nil {
		_ = os.RemoveAll(f.scratch)
	}
}

// The fuzzer's own count of executions is only updated now and then, so the target keeps one.
var failedAfter = regexp.MustCompile(`failed after (\d+) inputs`)

// search fuzzes from an empty cache on one worker. The fuzzer picks its own seed.
func (f *goFuzzer) search(ctx context.Context, t *trial, limit int) error {
	dir, err := os.MkdirTemp(f.scratch, "")
	if err != nil {
		return err
	}
	command := exec.CommandContext(ctx, f.binary, "-test.run=^$", "-test.fuzz=^FuzzFault$", "-test.parallel=1",
		fmt.Sprintf("-test.fuzztime=%dx", limit), "-test.fuzzminimizetime=0x", "-test.fuzzcachedir="+filepath.Join(dir, "cache"))
	command.Dir = dir
	command.Env = append(command.Environ(), "SNAG_FAULT="+t.fault.Name)
	output, err := command.CombinedOutput()
	match := failedAfter.FindSubmatch(output)
	if match != nil {
		t.cases, err = strconv.Atoi(string(match[1]))
	}
	if err != nil {
		return fmt.Errorf("fuzzing for %s: %w\n%s", t.fault.Name, err, output)
	}
	return nil
}
