package explain

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/internal/cli"
	"github.com/snag/snag/internal/units"
	"github.com/snag/snag/props/internal/chart"
	"github.com/snag/snag/props/scenario"
)

func (q *Queue) add(question string, s *scenario.Scenario) {
	q.Scenarios = append(q.Scenarios, Evidence{question, s})
}

// memory writes MB as GB, to one decimal.
func memory(mb int64) string {
	if mb < 1024 && mb != 0 {
		return units.Count(mb) + " MB"
	}
	tenths := int64(math.Round(float64(mb) * 10 / 1024))
	if tenths%10 == 0 {
		return units.Count(tenths/10) + " GB"
	}
	return fmt.Sprintf("%s.%d GB", units.Count(tenths/10), tenths%10)
}

func amountWithBoth(v resource.Vector) string {
	return memory(v.Memory) + ", " + counted(v.Vcores, "vcore")
}

// amount leaves out vcores where there are none, as in a share under the fair policy.
func amount(v resource.Vector, memoryOnly bool) string {
	if memoryOnly || v.Vcores == 0 {
		return memory(v.Memory)
	}
	return amountWithBoth(v)
}

func counted(n int64, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return units.Count(n) + " " + noun
}

// Amount words an amount in the resources that the scheduler heeds.
func (r Report) Amount(v resource.Vector) string { return amount(v, r.MemoryOnly) }

// Cluster words the nodes and their total.
func (r Report) Cluster() string {
	return fmt.Sprintf("%s with %s in all", counted(r.Nodes.Count(), "node"), amountWithBoth(r.Nodes.Total()))
}

// AppsText words the number of apps.
func (q Queue) AppsText() string {
	if q.MoreApps {
		return units.Count(q.Apps) + "+"
	}
	return units.Count(q.Apps)
}

// WaitText words the wait in a few words.
func (q Queue) WaitText() string {
	w := q.Wait
	switch {
	case w == nil:
		return "-"
	case w.Complete && w.Milliseconds == 0:
		return "none"
	case w.Complete:
		return chart.Duration(w.Milliseconds)
	case w.Gets.Memory == 0:
		return "until containers end"
	}
	part := strconv.FormatInt(min(99, 100*w.Gets.Memory/q.Guarantee.Memory), 10) + "%"
	if w.Milliseconds == 0 {
		return part + " at once"
	}
	return part + " after " + chart.Duration(w.Milliseconds)
}

// Assumptions are the sentences that say how to read the answers.
func (r Report) Assumptions() []string {
	lines := []string{
		fmt.Sprintf("AMs are %s, and the containers of a full cluster %s.", size(r.AM, r.MemoryOnly), size(r.Container, r.MemoryOnly)),
		"The most and the apps are on an otherwise idle cluster, each app with its own user.",
		"The wait is on a cluster that the other queues have filled, where no container ends by itself.",
	}
	if r.Scheduler == "fair" {
		lines = append(lines, "The guarantee is the fair share while every queue is busy.")
	}
	if r.Merged {
		lines = append(lines, "So large a cluster is played as one node, so room that single nodes would waste counts as usable.")
	}
	return lines
}

// size words a container.
func size(v resource.Vector, memoryOnly bool) string {
	return strings.Replace(amount(v, memoryOnly), ", ", " with ", 1)
}

// A Shortfall is a reason for which some queues do not get their whole guarantee, and those queues.
type Shortfall struct{ Why, Queues string }

// Shortfalls groups the queues whose wait is incomplete.
func (r Report) Shortfalls() (all []Shortfall) {
	var reasons []string
	queues := map[string][]string{}
	for _, q := range r.Queues {
		if q.Wait == nil || q.Wait.Complete {
			continue
		}
		if queues[q.Wait.Why] == nil {
			reasons = append(reasons, q.Wait.Why)
		}
		queues[q.Wait.Why] = append(queues[q.Wait.Why], q.Name)
	}
	const mostNamed = 6
	for _, why := range reasons {
		names := queues[why]
		if len(names) > mostNamed {
			names = append(names[:mostNamed-1], fmt.Sprintf("and %d more", len(names)-mostNamed+1))
		}
		all = append(all, Shortfall{why, strings.Join(names, ", ")})
	}
	return all
}

// WriteText writes the report for a terminal.
func (r Report) WriteText(out io.Writer) error {
	colour := cli.PaletteFor(out)
	fmt.Fprintf(out, "%s on %s, played on %s\n\n", cli.Printable(r.Config), r.Cluster(), cli.Printable(cmp.Or(r.Target, "the target")))
	table := tabwriter.NewWriter(out, 0, 0, 3, ' ', 0)
	fmt.Fprintln(table, "queue\tguarantee\tmost for the queue\tmost for one user\tapps at once\twait for the guarantee")
	for _, q := range r.Queues {
		name := strings.ReplaceAll(cli.Printable(q.Name), "\t", " ")
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\n", name, r.Amount(q.Guarantee), r.Amount(q.Most), r.Amount(q.OneUser), q.AppsText(), q.WaitText())
	}
	if err := table.Flush(); err != nil {
		return err
	}
	var remarks []string
	for _, q := range r.Queues {
		if q.NoJob != "" {
			remarks = append(remarks, colour.Bad("WARNING")+cli.Printable(fmt.Sprintf(" no job can run in %s: %s", q.Name, q.NoJob)))
		}
	}
	remarks = append(remarks, r.Notes...)
	for _, q := range r.Queues {
		for _, note := range q.Notes {
			remarks = append(remarks, cli.Printable(q.Name+": "+note))
		}
	}
	for _, s := range r.Shortfalls() {
		remarks = append(remarks, cli.Printable(s.Queues+": the whole guarantee comes only as containers end; "+s.Why))
	}
	if len(remarks) > 0 {
		fmt.Fprintf(out, "\n%s\n", strings.Join(remarks, "\n"))
	}
	_, err := fmt.Fprintf(out, "\n%s\n", colour.Faint(strings.Join(r.Assumptions(), "\n")))
	return err
}

// Summary returns the question and its answer.
func (e Evidence) Summary() string {
	summary, _, _ := strings.Cut(e.Comment, "\n")
	return summary
}
