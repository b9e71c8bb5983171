package render

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/internal/cli"
)

var (
	escapeData     = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	escapeProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// Annotations writes GitHub Actions' workflow commands: an error at each new finding's
// line, and a warning at each known one's. dir is the hunt's directory within the repository.
func Annotations(w io.Writer, r *report.Report, dir string) {
	for _, f := range findingsOf(r) {
		level, where := "error", ""
		if f.Known {
			level = "warning"
		}
		file, line := f.place()
		if line > 0 && !filepath.IsAbs(file) {
			where = fmt.Sprintf("file=%s,line=%d,", escapeProperty.Replace(cli.Printable(filepath.ToSlash(filepath.Join(dir, f.Module, file)))), line)
		}
		title := cli.Printable(fmt.Sprintf("%s is %s (%s)", f.Name(), f.Label, f.Package))
		fmt.Fprintf(w, "::%s %stitle=%s::%s\n", level, where, escapeProperty.Replace(title), escapeData.Replace(strings.TrimSpace(f.Describe())))
	}
	for _, p := range r.Packages {
		if p.Status == report.BuildFailed {
			fmt.Fprintf(w, "::error title=%s::%s\n", escapeProperty.Replace(p.Package+" did not build"), escapeData.Replace(clip(printableLines(p.Output))))
		}
	}
}

// GitHub drops a summary over 1 MiB. Escaping can grow a finding's text sixfold.
const (
	maxSummarized = 30
	maxClipped    = 2000
)

func clip(text string) string {
	if len(text) <= maxClipped {
		return text
	}
	return strings.ToValidUTF8(text[:maxClipped], "") + "…"
}

// The summary is HTML without blank lines, inside which GitHub reads nothing as Markdown.
var jobSummary = parse("summary", `
<h2>flakehunt: {{.Headline}}</h2>
{{- range .Findings}}
<h3>{{.Label}}{{if .Known}} (known){{end}}: <code>{{.Title}}</code></h3>
<pre>{{.Text}}</pre>
{{- end}}
{{- with .More}}
<p>… and {{.}} more.</p>
{{- end}}
{{- with .Gone}}
<p>{{plural . "finding"}} of the baseline did not recur.</p>
{{- end}}
{{- with .Confidence}}
<p>{{.}}</p>
{{- end}}

`)

// JobSummary writes the page that GitHub Actions shows for the job.
func JobSummary(w io.Writer, r *report.Report) error {
	type entry struct {
		finding
		Title, Text string
	}
	var entries []entry
	findings := findingsOf(r)
	for _, known := range []bool{false, true} {
		for _, f := range findings {
			if f.Known == known && len(entries) < maxSummarized {
				entries = append(entries, entry{f, clip(cli.Printable(f.Package + " " + f.Name())), clip(strings.TrimSpace(f.Describe()))})
			}
		}
	}
	return jobSummary.Execute(w, struct {
		Headline, Confidence string
		Findings             []entry
		More, Gone           int
	}{headline(r), confidence(r), entries, len(findings) - len(entries), len(r.Gone)})
}
