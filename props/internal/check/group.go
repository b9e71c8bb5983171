package check

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/snag/snag/props/target"
)

// Shrinking every failure would take too long when half the cases fail, and
// shrinking the first would hide rare causes behind common ones. So failures are
// grouped by kind and traits, some of each group are pruned and grouped again,
// and some of each new group are minimized.
const (
	prunedPerKey    = 12
	minimizedPerKey = 4
)

// A sample keeps the earliest failures of each group.
type sample map[string][]Finding

func (s sample) add(f Finding, limit int) {
	// Each of these costs a timeout or a new process.
	if f.hangs() {
		limit = 1
	} else if f.Rule == responds && f.Kind == string(target.Crash) {
		limit = min(limit, 2)
	}
	key := f.key()
	at, _ := slices.BinarySearchFunc(s[key], f, func(a, b Finding) int { return cmp.Compare(a.Case, b.Case) })
	if at < limit {
		kept := slices.Insert(s[key], at, f)
		s[key] = kept[:min(len(kept), limit)]
	}
}

// queue lists the first failure of every group, then the second of each, and so
// on, so that every group is reached if time runs out. It also counts the groups.
func (s sample) queue() (queue []Finding, firsts int) {
	keys := s.keysInTurn()
	for rank := range prunedPerKey {
		for _, key := range keys {
			if rank < len(s[key]) {
				queue = append(queue, s[key][rank])
			}
		}
	}
	return queue, len(keys)
}

// keysInTurn lists the group with the fewest traits of each kind, then the next of each, since the later ones are often variants.
func (s sample) keysInTurn() []string {
	keys := slices.SortedFunc(maps.Keys(s), func(a, b string) int {
		return cmp.Or(cmp.Compare(len(s[a][0].Traits), len(s[b][0].Traits)), cmp.Compare(a, b))
	})
	turns, earlier := map[string]int{}, map[string]int{}
	for _, key := range keys {
		turns[key] = earlier[s[key][0].Label()]
		earlier[s[key][0].Label()]++
	}
	slices.SortStableFunc(keys, func(a, b string) int { return cmp.Compare(turns[a], turns[b]) })
	return keys
}

// minimizeAll turns the sampled failures into distinct findings.
func (s Search) minimizeAll(life context.Context, pool *Pool, t *tally) ([]Finding, error) {
	limit := cmp.Or(s.ShrinkFor, ShrinkTime)
	ctx, cancel := context.WithTimeout(life, limit)
	defer cancel()
	pruning, cancelPruning := context.WithTimeout(ctx, limit/3)
	defer cancelPruning()
	var err error
	// refine returns what came of each finding. Those that it had no time for are dropped, unless they are among the firsts.
	refine := func(ctx context.Context, queue []Finding, firsts int, method func(*shrinker, Finding) Finding) (refined []Finding) {
		done := make([]bool, len(queue))
		if err == nil {
			err = pool.Each(ctx, len(queue), func(judge *Judge, i int) error {
				worker := &shrinker{Judge: judge, ctx: ctx, keepSetup: s.Setup != nil}
				queue[i] = method(worker, queue[i])
				done[i] = !worker.stopped()
				return worker.err
			})
		}
		for i, f := range queue {
			if done[i] || i < firsts {
				refined = append(refined, f)
			}
		}
		return refined
	}

	// Hangs go last, since each try that succeeds takes a whole timeout.
	var hangs []Finding
	for key, failures := range t.failures {
		if failures[0].hangs() {
			hangs = failures
			delete(t.failures, key)
		}
	}
	pruned := sample{}
	queue, firsts := t.failures.queue()
	for _, f := range refine(pruning, queue, firsts, (*shrinker).prune) {
		pruned.add(f, minimizedPerKey)
	}
	queue, firsts = pruned.queue()
	findings := refine(ctx, queue, firsts, (*shrinker).minimize)
	findings = append(findings, refine(ctx, hangs, len(hangs), (*shrinker).minimize)...)
	// What there was no time to shrink still gets its cause, or a known bug would pass for a new one.
	if pruning.Err() != nil && s.Subject.Cause != nil {
		findings = refine(life, findings, len(findings), (*shrinker).nameLate)
	}
	findings = distinct(findings)
	findings = distinct(refine(ctx, findings, len(findings), (*shrinker).polish))
	if ctx.Err() != nil {
		findings = refine(life, findings, len(findings), (*shrinker).listOtherRules)
		t.Notes = append(t.Notes, "shrinking ran out of time, so some findings may be larger than they need be, or repeat others")
	}
	return findings, err
}

// distinct keeps the findings that no other covers, each with the earliest case that led to it.
func distinct(findings []Finding) (kept []Finding) {
	slices.SortFunc(findings, smaller)
	for _, f := range findings {
		at := slices.IndexFunc(kept, func(other Finding) bool { return other.covers(f) })
		if at >= 0 {
			kept[at].absorb(f)
			continue
		}
		// One with fewer traits may well have more steps.
		kept = slices.DeleteFunc(kept, func(other Finding) bool {
			covered := f.covers(other)
			if covered {
				f.absorb(other)
			}
			return covered
		})
		kept = append(kept, f)
	}
	return kept
}

func (f *Finding) absorb(other Finding) {
	f.Case = min(f.Case, other.Case)
	titles := slices.Concat(f.Variants, other.Variants, []string{other.Title()})
	slices.Sort(titles)
	f.Variants = slices.DeleteFunc(slices.Compact(titles), func(title string) bool { return title == f.Title() })
}
