// Package flakehunt turns pinned flakes into ordinary tests. The flakehunt
// command finds the flakes and writes the pins; docs/flakehunt.md is its manual.
package flakehunt

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/snag/snag/flakehunt/internal/pin"
	"github.com/snag/snag/flakehunt/internal/replay"
)

// ReplayPins runs every .pin file under dir as a subtest, as `flakehunt replay dir` does.
// A subtest fails if its flake comes back, or if the pinned test is gone or skipped.
// With -short, a pin whose exact conditions pass gets 10 runs instead of 100.
//
//	func TestPins(t *testing.T) { flakehunt.ReplayPins(t, ".") }
func ReplayPins(t *testing.T, dir string) {
	t.Helper()
	paths, err := pin.Find([]string{dir})
	if err != nil {
		t.Fatal(err)
	}
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)), func(t *testing.T) { replayPin(t, path) })
	}
}

func replayPin(t *testing.T, path string) {
	request, err := pin.Load(t.Context(), path)
	if err != nil {
		t.Fatal(err)
	}
	request.Count, request.Output, request.Say = replay.DefaultCount, t.Output(), func(line string) { t.Log(line) }
	if testing.Short() {
		request.Count /= 10
	}
	if err := request.Toolchain.TouchSources(t.Context(), request.Flags.List()); err != nil {
		t.Fatal(err)
	}
	outcome, err := replay.Run(t.Context(), request)
	switch {
	case err != nil:
		t.Fatalf("%s: %v", path, err)
	case outcome.Failed():
		t.Errorf("%v\nto see it again: flakehunt replay %s", outcome, path)
	default:
		t.Log(outcome)
	}
}
