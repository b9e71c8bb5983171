package overlay

import (
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/snag/snag/flakehunt/internal/vary"
)

// anchorsOnly is a library that holds every anchor once, except those in the given file.
func anchorsOnly(except string) fs.FS {
	library := fstest.MapFS{}
	for _, g := range append([]group{{patches: foundation}}, groups...) {
		for _, p := range g.patches {
			if library[p.files[0]] == nil {
				library[p.files[0]] = &fstest.MapFile{}
			}
			if file := library[p.files[0]]; p.files[0] != except {
				file.Data = append(file.Data, p.anchor+"\n"...)
			}
		}
	}
	return library
}

func TestNoPatchMovesALine(t *testing.T) {
	for _, g := range append([]group{{patches: foundation}}, groups...) {
		for _, p := range g.patches {
			replaced := strings.ReplaceAll(p.replacement, "@", p.anchor)
			require.Equal(t, strings.Count(p.anchor, "\n"), strings.Count(replaced, "\n"), "newlines in %q", p.anchor)
		}
	}
}

func TestAMisfitTurnsOffOnlyItsSource(t *testing.T) {
	overlay, err := patchLibrary(anchorsOnly("sync/cond.go"))
	require.NoError(t, err)
	require.Equal(t, vary.Sources{vary.Schedule}, overlay.Off)
	require.Len(t, overlay.Warnings, 1)
	require.Contains(t, overlay.Warnings[0], "sync/cond.go")
	require.NotContains(t, overlay.Files, "runtime/chan.go", "none of the source's patches goes in")
	require.Contains(t, overlay.Files["runtime/select.go"], "fhPickCase")

	_, err = patchLibrary(anchorsOnly("runtime/proc.go"))
	require.ErrorContains(t, err, "runtime/proc.go")
}

func TestTraceTellsServicesFromOwnServers(t *testing.T) {
	var trace Trace
	for _, record := range []string{
		"bind\tTestA\t127.0.0.1:0", "listen\tTestA\t127.0.0.1:40001", "dial\tTestA\t[::1]:40001",
		"bind\tTestA\t:40001", "bind\tTestB\t:8080", "listen\tTestB\t[::]:8080",
		"dial\tTestC\t127.0.0.1:5432", "visit\tgarbled",
	} {
		trace.Add(record)
	}
	require.Equal(t, []string{"127.0.0.1:5432"}, trace.Services())
	require.Equal(t, []string{":8080"}, trace.FixedPorts(), "40001 came from the system")
}
