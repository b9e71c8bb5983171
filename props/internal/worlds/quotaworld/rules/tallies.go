package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/snag/snag/props/books"
	"github.com/snag/snag/props/internal/rule"
	"github.com/snag/snag/props/scenario"
)

var booksBalance = check{
	name: "books-balance",
	doc:  "Each figure that the target gives of its own books is what its decisions add up to. A target that gives none is not judged.",
	stepped: func(a *audit, report *books.Report) *rule.Violation {
		if len(report.Tallies) == 0 {
			return nil
		}
		asks := a.Asks()
		for _, reported := range report.Tallies {
			right := a.tally(reported, asks)
			a.corrected = books.Tally{Node: reported.Node, Queue: reported.Queue, App: reported.App, User: reported.User}
			for _, figure := range []struct {
				name      string
				got, want scenario.Amounts
				corrected *scenario.Amounts
			}{
				{"used", reported.Used, right.Used, &a.corrected.Used}, {"waiting", reported.Waiting, right.Waiting, &a.corrected.Waiting},
				{"exiting", reported.Exiting, right.Exiting, &a.corrected.Exiting}, {"free", reported.Free, right.Free, &a.corrected.Free},
			} {
				if figure.got != nil && !figure.got.Equal(figure.want) {
					*figure.corrected = append(scenario.Amounts{}, figure.want...)
					kind, name := holderOf(reported)
					return a.violation(a.Queue(reported.Queue), fmt.Sprintf("what %s has %s is off after %s", kind, figure.name, a.step.Kind()),
						"the target counts %v as %s for %s, but the steps and its decisions add up to %v", figure.got, figure.name, name, figure.want)
				}
			}
		}
		return nil
	},
}

// RightTally returns the one figure that a violation of books-balance is about, as it should have been.
func RightTally(run *rule.Run, v rule.Violation) (right books.Tally, ok bool) {
	return rule.Shared(run, auditRun).corrected, v.Rule == booksBalance.name
}

// tally works out the figures of the holder that a reported tally speaks of.
func (a *audit) tally(of books.Tally, asks []*books.Ask) (right books.Tally) {
	queue, node := a.Queue(of.Queue), a.Node(of.Node)
	for _, ask := range asks {
		switch {
		case of.Node != 0 && (node == nil || ask.Node != node), of.App != 0 && ask.App != of.App, of.User != "" && ask.User != of.User:
		case of.Queue != "" && (queue == nil || !queue.Contains(ask.Queue)):
		case ask.State == books.Waiting:
			right.Waiting = addTo(right.Waiting, ask.Size)
		case ask.State == books.Exiting:
			right.Used, right.Exiting = addTo(right.Used, ask.Size), addTo(right.Exiting, ask.Size)
		default:
			right.Used = addTo(right.Used, ask.Size)
		}
	}
	if node != nil {
		right.Free = node.Free()
	}
	return right
}

// addTo is Add in place, since a search adds up many tallies.
func addTo(sum, size scenario.Amounts) scenario.Amounts {
	for _, amount := range size {
		at := slices.IndexFunc(sum, func(other scenario.Amount) bool { return other.Name == amount.Name })
		if at < 0 {
			sum = append(sum, amount)
		} else {
			sum[at].Quantity += amount.Quantity
		}
	}
	return sum
}

// holderOf returns the kind of thing that a tally speaks of, and its name.
func holderOf(t books.Tally) (kind, name string) {
	kind = "the cluster"
	var names []string
	for _, part := range []struct {
		set        bool
		kind, name string
	}{
		{t.Queue != "", "a queue", t.Queue},
		{t.Node != 0, "a node", fmt.Sprint("node ", t.Node)},
		{t.User != "", "a user", "user " + t.User},
		{t.App != 0, "an app", fmt.Sprint("app ", t.App)},
	} {
		if part.set {
			kind, names = part.kind, slices.Insert(names, 0, part.name)
		}
	}
	if names == nil {
		return kind, kind
	}
	return kind, strings.Join(names, " in ")
}
