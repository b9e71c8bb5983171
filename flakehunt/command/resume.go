package command

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/snag/snag/flakehunt/internal/build"
	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/flakehunt/internal/vary"
	"github.com/snag/snag/internal/cli"
)

// takeSettings reads the report of -resume, and gives the flags that decide each run's conditions its values.
func (h *huntFlags) takeSettings(flags *flag.FlagSet) error {
	if h.resume == "" {
		return nil
	}
	r, err := report.Read(h.resume)
	switch {
	case err != nil:
		return err
	case len(r.Hunts) > 0 || slices.Contains(r.Flags, "exec"):
		return errors.New("it is not the report of one Go hunt")
	case h.options.Plan.Seed != "" && h.options.Plan.Seed != r.Seed:
		return fmt.Errorf("it has -seed %s; leave out -seed", r.Seed)
	}
	h.resumed = r
	settings := [][2]string{{"seed", r.Seed}, {"date", r.Date}, {"vary", cmp.Or(strings.Join(r.Vary, ","), "none")}}
	if r.Count > 0 && !cli.Given(flags, "count") {
		settings = append(settings, [2]string{"count", strconv.Itoa(r.Count)})
	}
	for _, setting := range settings {
		if err := flags.Set(setting[0], setting[1]); err != nil {
			return fmt.Errorf("its -%s: %w", setting[0], err)
		}
	}
	h.options.Shard = r.Shard
	h.options.Named = h.options.Named.Where(func(source *vary.Source) bool { return slices.Contains(r.Required, source.Name) })
	return nil
}

// remaining drops from the packages those that the resumed report has finished, and from that report those that start again:
// the ones with no run, and the ones with a diagnosis that was cut short, since a report does not keep what that needs.
func (h *huntFlags) remaining(packages []build.Package, source string) ([]build.Package, error) {
	r := h.resumed
	if r == nil {
		return packages, nil
	}
	switch flags := h.recordedFlags(); {
	case !slices.Equal(flags, r.Flags):
		return nil, fmt.Errorf("it was made with the flags %q, and this hunt has %q", strings.Join(r.Flags, " "), strings.Join(flags, " "))
	case r.Source == "":
		return nil, errors.New("it does not say which source code it tested, so no runs can be added to it")
	case r.Source != source:
		return nil, errors.New("the source code has changed since it was made")
	}
	again := map[string]bool{}
	for _, pkg := range packages {
		i := slices.IndexFunc(r.Packages, func(p report.Package) bool { return p.Package == pkg.ImportPath })
		again[pkg.ImportPath] = i < 0 || r.Packages[i].Runs == 0 || len(r.Packages[i].Unfinished) > 0 ||
			slices.ContainsFunc(r.Findings, func(f report.Finding) bool { return f.Package == pkg.ImportPath && f.Evidence.CutShort })
	}
	r.Packages = slices.DeleteFunc(r.Packages, func(p report.Package) bool { return again[p.Package] })
	r.Tests = slices.DeleteFunc(r.Tests, func(t report.Test) bool { return again[t.Package] })
	r.Findings = slices.DeleteFunc(r.Findings, func(f report.Finding) bool { return again[f.Package] })
	r.Interrupted, r.Stopped = false, false
	for i := range r.Findings { // this hunt's -changed and -gate decide those afresh
		r.Findings[i].Unchanged, r.Findings[i].Base = false, report.Base{}
	}

	h.options.Done = map[string]map[int]bool{}
	for _, p := range r.Packages {
		h.options.Done[p.Package] = map[int]bool{}
		for _, run := range p.Conditions {
			h.options.Done[p.Package][run.Index] = true
		}
	}
	return slices.DeleteFunc(packages, func(p build.Package) bool {
		return h.options.Count > 0 && len(h.options.Done[p.ImportPath]) >= h.options.Shard.Share(h.options.Count)
	}), nil
}
