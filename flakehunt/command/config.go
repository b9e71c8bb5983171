package command

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/mod/modfile"

	"github.com/snag/snag/flakehunt/internal/config"
	"github.com/snag/snag/flakehunt/internal/hunt"
	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/flakehunt/internal/vary"
	"github.com/snag/snag/internal/cli"
)

// moduleConfig is a configuration file, and the module that its packages are relative to.
type moduleConfig struct {
	config.Config
	modulePath string
}

// openConfig reads the named file or, with no name, that of the module around dir if it has one.
func openConfig(file, dir string) (moduleConfig, error) {
	dir, err := filepath.Abs(dir)
	if err != nil || file == "none" {
		return moduleConfig{}, err
	}
	usual := config.PathFor(dir)
	goMod, _ := os.ReadFile(filepath.Join(filepath.Dir(usual), "go.mod")) // the go command reports a module without one
	c := moduleConfig{modulePath: modfile.ModulePath(goMod)}
	c.Config, err = config.Read(cmp.Or(file, usual))
	if file == "" && errors.Is(err, fs.ErrNotExist) {
		c.Path, err = usual, nil
		misnamed := strings.TrimSuffix(usual, ".yaml") + ".yml"
		if _, statErr := os.Stat(misnamed); statErr == nil {
			err = fmt.Errorf("%s is not read: rename it to %s", misnamed, config.FileName)
		}
	}
	c.Root = filepath.Dir(usual)
	return c, err
}

// applyFlags gives a new set of flags the file's values, so that the command line can then override them.
func (c moduleConfig) applyFlags(h *huntFlags, flags *flag.FlagSet) error {
	operands, err := cli.Parse(flags, h.goFlags.CutArgs(c.Flags), "", io.Discard)
	switch {
	case err != nil:
		reason, _, _ := strings.Cut(err.Error(), "\n")
		return fmt.Errorf("%s: flags: %s", c.Place(c.FlagsLine), reason)
	case len(operands) > 0:
		return fmt.Errorf("%s: flags: %q is not a flag; packages go on the command line, and a value with a comma needs quotes around its item",
			c.Place(c.FlagsLine), operands[0])
	case cli.Given(flags, "C") || cli.Given(flags, "config"):
		return fmt.Errorf("%s: flags: -C and -config choose this file, so it cannot have them", c.Place(c.FlagsLine))
	}
	if h.outputs.baselinePath != "" && !filepath.IsAbs(h.outputs.baselinePath) { // it is checked in, like this file
		h.outputs.baselinePath = filepath.Join(c.Root, h.outputs.baselinePath)
	}
	return nil
}

// applyEntries gives a hunt the exemptions and quarantines.
func (c moduleConfig) applyEntries(options *hunt.Options) {
	today := options.Began.UTC().Truncate(24 * time.Hour)
	for _, e := range c.Tests {
		if e.Without.Has(vary.Schedule) { // the other source that makes goroutines late
			e.Without = append(e.Without, vary.Interleave)
		}
		options.Exemptions = append(options.Exemptions, hunt.Exemption{Package: c.ImportPath(e.Selector, c.modulePath), Test: e.Test, Without: e.Without})
	}
	for _, q := range c.Quarantine {
		options.Quarantine = append(options.Quarantine, report.Quarantine{
			Package: c.ImportPath(q.Selector, c.modulePath), Test: q.Test, Owner: q.Owner, Reason: q.Reason,
			Until: q.Until.Format(time.DateOnly), Expired: today.After(q.Until),
		})
	}
}

// unmatchedEntries has a note for each entry whose package is gone, or was hunted whole and has no such test.
func (c moduleConfig) unmatchedEntries(r *report.Report, narrowed bool) (notes []report.Note) {
	var selectors []config.Selector
	for _, e := range c.Tests {
		selectors = append(selectors, e.Selector)
	}
	for _, q := range c.Quarantine {
		selectors = append(selectors, q.Selector)
	}
	for _, s := range selectors {
		pkg := c.ImportPath(s, c.modulePath)
		i := slices.IndexFunc(r.Packages, func(p report.Package) bool { return p.Package == pkg })
		huntedWhole := i >= 0 && !narrowed && (r.Packages[i].Runs > 0 || r.Packages[i].Status == report.NoTests)
		switch {
		case i < 0 && !c.hasDirectory(pkg):
			notes = append(notes, report.Note{Package: pkg, Test: s.Test, Text: c.Place(s.Line) + ": this entry matches no test: the module has no such package"})
		case huntedWhole && !slices.ContainsFunc(r.Tests, func(t report.Test) bool { return t.Package == pkg && t.Test == s.Test }):
			notes = append(notes, report.Note{Package: pkg, Test: s.Test, Text: c.Place(s.Line) + ": this entry matches no test that ran"})
		}
	}
	return notes
}

// relative spells an import path as a directory of the module, if it is in the module.
func (c moduleConfig) relative(pkg string) (dir string, inModule bool) {
	rest, inModule := strings.CutPrefix(pkg+"/", c.modulePath+"/")
	if !inModule {
		return pkg, false
	}
	return strings.TrimSuffix("./"+rest, "/"), true
}

func (c moduleConfig) hasDirectory(pkg string) bool {
	dir, inModule := c.relative(pkg)
	_, err := os.Stat(filepath.Join(c.Root, filepath.FromSlash(dir)))
	return inModule && err == nil
}
