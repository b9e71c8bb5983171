package rules

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/snag/snag/props/internal/rule"
	"github.com/snag/snag/props/internal/worlds/schedworld/history"
	"github.com/snag/snag/props/target"
)

var agreesWithReference = rule.Rule{
	Name:  rule.AgreesWithReference,
	OptIn: true,
	Doc: "Every answer is the reference's, apart from the ids of containers and the order of lists. " +
		"It is for ports of the model, since it demands that ties fall the same way, and is off unless asked for with -also-rules or -rules.",
	Check: func(run *rule.Run) *rule.Violation {
		reference := run.Reference()
		answered, right := factsOf(run), factsOf(reference)
		for i := range reference.Replies {
			got, want := answered(i), right(i)
			for k, f := range want {
				if got[k] != f {
					return rule.Broken(i, f.topic+" differ from the reference's", "the %s are %s; the reference has %s", f.topic, cmp.Or(got[k].text, "none"), cmp.Or(f.text, "none"))
				}
			}
		}
		return nil
	},
}

// A fact is one part of a reply, in words that do not depend on the ids of containers or the order of lists.
type fact struct{ topic, text string }

// factsOf returns a function that gives the facts of a run's reply to a step.
func factsOf(run *rule.Run) func(step int) []fact {
	earlier, present := run.Reader(), run.Reader()
	return func(step int) []fact {
		var before *target.Cluster
		if step > 0 {
			before = earlier(step - 1).Cluster
		}
		return factsOfReply(before, present(step))
	}
}

// factsOfReply gives what the reply to a step says, under the same topics for every reply to that step.
func factsOfReply(before *target.Cluster, reply target.Reply) []fact {
	state := reply.Cluster
	if state == nil || reply.Order != nil {
		return []fact{{"ranks", fmt.Sprint(reply.Order)}, {}, {}, {}, {}, {}}
	}
	place := func(c target.Container) string {
		return fmt.Sprintf("app %d at priority %d on node %d", c.App, c.Priority, c.Node)
	}
	victim := func(id int64) string {
		if before == nil || history.FindContainer(before, id) == nil {
			return fmt.Sprint("container ", id) // of a snapshot, which numbers them itself
		}
		return place(*history.FindContainer(before, id))
	}
	return []fact{
		{"running containers", listSorted(state.Containers, place)},
		{"reservations", listSorted(state.Reservations, place)},
		{"warned containers", listSorted(state.Warned, victim)},
		{"killed containers", listSorted(state.Killed, victim)},
		{"admissions and shares of apps", listSorted(state.Apps, func(a target.App) string {
			return fmt.Sprintf("app %d (admitted: %t, share %v)", a.ID, a.Active, a.Share)
		})},
		{"guarantees, shares and ideals of queues", listSorted(state.Queues, func(q target.Queue) string {
			return fmt.Sprint(q.Name, " ", q.Guaranteed.Add(q.Share).Add(q.Ideal))
		})},
	}
}

// listSorted describes the items, counting those that read the same.
func listSorted[T any](items []T, describe func(T) string) string {
	counts := map[string]int{}
	for _, item := range items {
		counts[describe(item)]++
	}
	texts := slices.Sorted(maps.Keys(counts))
	for i, text := range texts {
		if counts[text] > 1 {
			texts[i] = fmt.Sprint(counts[text], " × ", text)
		}
	}
	return strings.Join(texts, ", ")
}
