package command

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/snag/snag/flakehunt/internal/merge"
	"github.com/snag/snag/flakehunt/internal/render"
	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/flakehunt/internal/summary"
	"github.com/snag/snag/internal/cli"
)

// outputs are the report flags, which a hunt, merge and exec share.
type outputs struct {
	json, junit, html string
	baselinePath      string
	baseline          *report.Report
}

func (o *outputs) register(flags *flag.FlagSet) {
	flags.StringVar(&o.json, "json", "", "write the report as JSON to `FILE`; - is stdout")
	flags.StringVar(&o.junit, "junit", "", "write the report as JUnit XML to `FILE`")
	flags.StringVar(&o.html, "html", "", "write the report as one web page to `FILE`")
	flags.StringVar(&o.baselinePath, "baseline", "", "exit 1 only for findings that are not in this JSON `REPORT`")
}

type reportFile struct {
	flag, path string
	write      func(io.Writer, *report.Report) error
}

func (o *outputs) files() []reportFile {
	return []reportFile{
		{"-json", o.json, func(w io.Writer, r *report.Report) error { return r.WriteJSON(w) }},
		{"-junit", o.junit, render.JUnit},
		{"-html", o.html, render.HTML},
	}
}

// check refuses, before any time is spent, what deliver could not do. It also reads
// the baseline, which may then be the file that -json replaces.
func (o *outputs) check(inputs ...string) (err error) {
	taken := map[string]string{}
	for _, file := range o.files() {
		if file.path == "" {
			continue
		}
		path, err := filepath.Abs(file.path)
		if err = errors.Join(err, cli.CheckWritable(file.path, inputs...)); err != nil {
			return fmt.Errorf("%s: %w", file.flag, err)
		}
		if taken[path] != "" && file.path != os.DevNull {
			return fmt.Errorf("%s and %s both write to %s", taken[path], file.flag, file.path)
		}
		taken[path] = file.flag
	}
	if o.baselinePath != "" {
		if o.baseline, err = report.Read(o.baselinePath); err != nil {
			return fmt.Errorf("-baseline: %w", err)
		}
	}
	return nil
}

// deliver prints and writes a settled report, and returns the exit status that it calls for.
// One file that cannot be written does not cost the others.
func (o *outputs) deliver(r *report.Report, streams cli.Streams) (cli.Status, error) {
	merge.Baseline(r, o.baseline)
	terminal := streams.Out
	var problems []error
	for _, file := range o.files() {
		if file.path == "-" {
			terminal = streams.Err
		}
		problems = append(problems, cli.WriteReport(file.path, streams.Out, func(w io.Writer) error { return file.write(w, r) }))
	}
	summary.Write(terminal, r)
	if os.Getenv("GITHUB_ACTIONS") == "true" {
		if err := tellGitHub(terminal, r); err != nil { // nobody asked for this, so it fails nothing
			fmt.Fprintf(streams.Err, "flakehunt: no job summary: %v\n", err)
		}
	}
	status, err := r.Status()
	return status, errors.Join(append(problems, err)...)
}

func tellGitHub(log io.Writer, r *report.Report) error {
	dir := "."
	if here, err := os.Getwd(); err == nil {
		if within, err := filepath.Rel(os.Getenv("GITHUB_WORKSPACE"), here); err == nil && filepath.IsLocal(within) {
			dir = within
		}
	}
	render.Annotations(log, r, dir)
	path := os.Getenv("GITHUB_STEP_SUMMARY")
	if path == "" {
		return nil
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	return errors.Join(render.JobSummary(file, r), file.Close())
}
