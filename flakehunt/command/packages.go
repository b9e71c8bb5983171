package command

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/snag/snag/flakehunt/internal/build"
	"github.com/snag/snag/flakehunt/internal/changed"
	"github.com/snag/snag/flakehunt/internal/cilog"
	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/internal/cli"
)

// choosePackages lists those that the patterns match, less those that -from and -changed leave out.
func (h *huntFlags) choosePackages(ctx context.Context, toolchain build.Toolchain, patterns []string, streams cli.Streams) ([]build.Package, error) {
	packages, err := toolchain.List(ctx, h.goFlags.List(), patterns)
	if err != nil {
		return nil, err
	}
	if h.from != "" {
		if packages, err = h.loggedPackages(packages, patterns, streams); err != nil {
			return nil, fmt.Errorf("-from %s: %w", h.from, err)
		}
	}
	if h.changed == "" {
		return packages, nil
	}
	affected, err := changed.Affected(ctx, changed.Query{Dir: toolchain.Dir, Ref: h.changed, BuildFlags: h.goFlags.List(), Patterns: patterns})
	if err != nil {
		return nil, fmt.Errorf("-changed: %w", err)
	}
	return slices.DeleteFunc(packages, func(p build.Package) bool { return affected[p.ImportPath] == "" || !p.HasTests }), nil
}

// loggedPackages reads the log of -from, and keeps the packages that failed in it.
func (h *huntFlags) loggedPackages(packages []build.Package, patterns []string, streams cli.Streams) ([]build.Package, error) {
	logged, err := readLog(h.from, h.options.Plan.Date, streams)
	if err != nil {
		return nil, err
	}
	h.options.Logged = logged
	packages = slices.DeleteFunc(packages, func(p build.Package) bool {
		return !slices.ContainsFunc(logged, func(f cilog.Failure) bool { return f.In(p.ModulePath, p.ImportPath) })
	})
	if len(packages) == 0 {
		return nil, fmt.Errorf("its failures are in %s, which is not among %s", logged[0].Package, strings.Join(patterns, " "))
	}
	for _, f := range logged {
		switch {
		case slices.ContainsFunc(packages, func(p build.Package) bool { return f.In(p.ModulePath, p.ImportPath) }), f.SubtestFailed:
		case slices.Equal(patterns, []string{"./..."}):
			h.addUnhunted(f)
		default: // the user chose to leave it out
			fmt.Fprintln(streams.Err, cli.Printable(fmt.Sprintf("warning: %s %s failed in the log too, but is not among %s", f.Package, f.Test, strings.Join(patterns, " "))))
		}
	}
	return packages, nil
}

func (h *huntFlags) addUnhunted(f cilog.Failure) {
	i := slices.IndexFunc(h.unhunted, func(p report.Package) bool { return p.Package == f.Package })
	if i < 0 {
		i, h.unhunted = len(h.unhunted), append(h.unhunted, report.Package{Package: f.Package, Status: report.NotRun})
	}
	const why = "failed in the log, but its package is not below this directory: hunt its module too, or name the packages that you mean"
	h.unhunted[i].Unfinished = append(h.unhunted[i].Unfinished, report.Unfinished{Test: f.Test, Why: why})
}

func readLog(path string, day time.Time, streams cli.Streams) ([]cilog.Failure, error) {
	if path == "-" {
		return cilog.Read(streams.In, day)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // read only
	return cilog.Read(file, day)
}
