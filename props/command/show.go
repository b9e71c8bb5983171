package command

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"html/template"
	"io"
	"strings"

	"github.com/snag/snag/internal/cli"
	"github.com/snag/snag/internal/page"
	"github.com/snag/snag/props/internal/chart"
	"github.com/snag/snag/props/internal/check"
	"github.com/snag/snag/props/internal/rule"
	"github.com/snag/snag/props/internal/world"
)

const showHelp = `
Usage: snag show [flags] FILE

Plays a scenario and draws the load against its limits, with the first violation marked.
The exit status is 1 if there is one.

Examples:
  snag show -target fault:yarn-7548-overflow regressions/yarn-7548-overflow.yaml
  snag show -html plan.html regressions/yarn-7548-overflow.yaml`

var (
	//go:embed show.html
	showHTML string
	showPage = template.Must(template.New("show").Parse(showHTML))
)

// mostStepsShown keeps a long scenario readable: the steps shown end at the violation.
const mostStepsShown = 200

// A showing is everything that either form of the drawing holds.
type showing struct {
	check.File
	check.Outcome
	Target string
	Panels []chart.Panel
}

func runShow(ctx context.Context, streams cli.Streams, args []string) (cli.Status, error) {
	p := newPlaying("show")
	html := p.flags.String("html", "", "write a self-contained page to this `file` instead; - is stdout")
	operand, err := parseOne(p.flags, args, showHelp, "one scenario file", streams.Out)
	if err != nil {
		return cli.Trouble, err
	}
	if err := cli.CheckReport(*html, page.Kind, operand); err != nil {
		return cli.Trouble, err
	}
	var s showing
	if s.File, err = readScenario(operand, streams.In); err != nil {
		return cli.Trouble, err
	}
	err = p.withJudge(ctx, streams.Err, func(subject world.Subject, judge *check.Judge) (err error) {
		s.Target = subject.Name
		s.Outcome, err = judge.Examine(s.Scenario)
		if err != nil || s.Skipped != nil {
			return errors.Join(err, s.Skipped)
		}
		s.draw()
		return nil
	})
	switch {
	case err != nil:
		return cli.Trouble, err
	case *html != "":
		err = cli.WriteReport(*html, streams.Out, s.writePage)
	default:
		s.print(streams.Out)
	}
	if s.Failed() {
		return cli.Findings, err
	}
	return cli.Clean, err
}

func (s *showing) draw() {
	var first *rule.Violation
	if s.Failed() {
		first = &s.Violations[0]
	}
	// A run that stopped early is drawn as far as it got.
	answered := *s.Run
	answered.Scenario.Steps = answered.Scenario.Steps[:len(answered.Replies)]
	s.Panels = s.World.Draw(&answered, first)
}

// Steps returns the rows to show.
func (s *showing) Steps() []stepRow {
	rows, end := stepRows(s.Outcome), len(s.Run.Scenario.Steps)
	if s.Failed() {
		end = min(end, max(mostStepsShown, s.Violations[0].Step+1))
	}
	return rows[max(0, end-mostStepsShown):end]
}

func (s *showing) print(out io.Writer) {
	colour := cli.PaletteFor(out)
	fmt.Fprintf(out, "%s on %s\n", cli.Printable(s.Path), cli.Printable(s.Target))
	if s.Scenario.Comment != "" {
		fmt.Fprintln(out, colour.Faint("  "+indented("  ", s.Scenario.Comment)))
	}
	fmt.Fprintln(out)
	printSteps(out, s.Steps())
	for _, panel := range s.Panels {
		fmt.Fprint(out, "\n", panel.Text(colour))
	}
	fmt.Fprintln(out)
	if !s.Failed() {
		fmt.Fprintln(out, colour.Good("no rule broken"))
		return
	}
	fmt.Fprintln(out, colour.Bad("FAIL"))
	printViolations(out, s.File, s.Outcome)
}

// Where is for the page.
func (s *showing) Where(v rule.Violation) string { return s.Locate(s.File, v) }

func (s *showing) writePage(w io.Writer) error {
	var body strings.Builder
	if err := showPage.Execute(&body, s); err != nil {
		return err
	}
	return page.Page{Title: s.Path + " on " + s.Target, Style: chart.Style, Body: template.HTML(body.String())}.Write(w)
}
