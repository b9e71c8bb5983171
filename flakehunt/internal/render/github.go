package render

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/internal/cli"
)

var (
	escapeData     = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	escapeProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// Annotations writes GitHub Actions' workflow commands: an error at each new group's line, a warning at each
// excused one's, and an error for what was not tested. dir is the hunt's directory within the repository.
func Annotations(w io.Writer, r *report.Report, dir string) {
	for _, f := range groupsOf(r) {
		level, where := "error", ""
		if f.Excused() {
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
			fmt.Fprintf(w, "::error title=%s::%s\n", escapeProperty.Replace(cli.Printable(p.Package)+" did not build"), escapeData.Replace(clip(printableLines(p.Output), maxLong)))
		}
	}
	for _, gap := range gapsBesidesBuilds(r) {
		if gap.Blocking {
			fmt.Fprintf(w, "::error title=Not tested::%s\n", escapeData.Replace(clip(printableLines(gap.String()), maxLong)))
		}
	}
}

// gapsBesidesBuilds is for formats that show a failed build with its output.
func gapsBesidesBuilds(r *report.Report) []report.Gap {
	broken := map[string]bool{}
	for _, p := range r.Packages {
		broken[p.Package] = p.Status == report.BuildFailed
	}
	return slices.DeleteFunc(slices.Clone(r.Coverage.Gaps), func(gap report.Gap) bool { return len(gap.Packages) > 0 && broken[gap.Packages[0]] })
}

// GitHub drops a summary over 1 MiB, and escaping can grow a text sixfold. These
// bound the entries of each list, a finding's text, and any other text, in bytes.
const (
	maxSummarized = 30
	maxLong       = 2500
	maxShort      = 500
)

func clip(text string, most int) string {
	if len(text) <= most {
		return text
	}
	return strings.ToValidUTF8(text[:most], "") + "…"
}

// The summary is HTML without blank lines, inside which GitHub reads nothing as Markdown.
var jobSummary = parse("summary", `
{{- define "list"}}
{{- with .Entries}}
<ul>
{{- range .}}
<li><b>{{.Label}}</b>: {{.Text}}</li>
{{- end}}
</ul>
{{- end}}
{{- template "more" .}}
{{- end}}
{{- define "more"}}
{{- with .More}}
<p>… and {{.}} more.</p>
{{- end}}
{{- end}}
<h2>flakehunt: {{.Headline}}</h2>
{{- template "list" .Gaps}}
{{- range .Groups.Entries}}
<h3>{{.Label}}: <code>{{.Title}}</code></h3>
<pre>{{.Text}}</pre>
{{- end}}
{{- template "more" .Groups}}
{{- with .Gone}}
<p>{{plural . "finding"}} of the baseline did not recur.</p>
{{- end}}
{{- template "list" .Notes}}
{{- range .Tested}}
<p>{{line .}}</p>
{{- end}}

`)

type summaryEntry struct{ Label, Title, Text string }

// A summaryList is the first entries of a list, and the number of those left out.
type summaryList struct {
	Entries []summaryEntry
	More    int
}

func summarize[T any](items []T, entry func(T) summaryEntry) (list summaryList) {
	for _, item := range items[:min(len(items), maxSummarized)] {
		list.Entries = append(list.Entries, entry(item))
	}
	list.More = len(items) - len(list.Entries)
	return list
}

// JobSummary writes the page that GitHub Actions shows for the job.
func JobSummary(w io.Writer, r *report.Report) error {
	short := func(text string) string { return clip(cli.Printable(text), maxShort) }
	groups := summarize(groupsOf(r), func(g group) summaryEntry {
		if g.Excused() {
			g.Label += " (" + g.Excuse() + ")"
		}
		return summaryEntry{g.Label, short(g.Package + " " + g.Name()), clip(strings.TrimSpace(g.Describe()), maxLong)}
	})
	gaps := summarize(r.Coverage.Gaps, func(gap report.Gap) summaryEntry {
		return summaryEntry{Label: gapLabel(gap), Text: short(gap.String())}
	})
	notes := summarize(r.Notes, func(note report.Note) summaryEntry {
		return summaryEntry{Label: "note", Text: short(describeNote(note))}
	})
	return jobSummary.Execute(w, struct {
		Headline            string
		Groups, Gaps, Notes summaryList
		Tested              []string
		Gone                int
	}{headline(r), groups, gaps, notes, tested(r), len(r.Gone)})
}

func describeNote(note report.Note) string {
	return strings.TrimPrefix(strings.TrimSpace(note.Package+" "+note.Test)+": ", ": ") + note.Text
}
