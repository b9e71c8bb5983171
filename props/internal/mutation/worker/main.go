// Worker tries mutants for package mutation, which builds it with the mutated source.
// It reads a job on standard input, and writes each mutant's verdict as a line of JSON.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"hash/maphash"
	"os"
	"slices"

	"github.com/snag/snag/internal/sched/mutant"
	"github.com/snag/snag/props/internal/check"
	"github.com/snag/snag/props/internal/gen"
	"github.com/snag/snag/props/internal/mutation"
	"github.com/snag/snag/props/internal/rule"
	"github.com/snag/snag/props/internal/world"
	"github.com/snag/snag/props/internal/worlds/schedworld"
	"github.com/snag/snag/props/scenario"
	"github.com/snag/snag/props/target"
)

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(2)
	}
}

func run() error {
	var job mutation.Job
	if err := json.NewDecoder(os.Stdin).Decode(&job); err != nil {
		return err
	}
	defer check.TuneCollector()()
	cases, verdicts := generate(job), json.NewEncoder(os.Stdout)
	if err := checkClean(cases); err != nil {
		return err
	}
	for _, id := range job.Mutants {
		verdict, err := try(id, cases)
		if err != nil {
			return err
		}
		if err := verdicts.Encode(verdict); err != nil {
			return err
		}
	}
	return nil
}

// A testCase is a scenario, and what the code as it stands does with it.
type testCase struct {
	scenario.Scenario
	index   int
	answers uint64
	reaches []bool // by mutant
}

var worlds = world.List{schedworld.Capacity, schedworld.Fair}

func generate(job mutation.Job) (cases []testCase) {
	options := world.Options{Capabilities: world.Everything("mutant", worlds.Names()...)}
	for index := range job.Cases {
		for _, w := range worlds {
			c := testCase{Scenario: w.Generate(gen.New(gen.Seeded(job.Seed, index)), options), index: index, reaches: make([]bool, slices.Max(job.Mutants)+1)}
			mutant.Reached = func(id int) {
				if id < len(c.reaches) {
					c.reaches[id] = true
				}
			}
			c.answers = digest(rule.PlayLocally(c.Scenario, start(0)))
			cases = append(cases, c)
		}
	}
	mutant.Reached = nil
	return cases
}

func judgeOf(id int) (*check.Judge, error) {
	subject := world.Subject{Target: target.New(world.Everything("mutant", worlds.Names()...), start(id))}
	return check.NewJudge(context.Background(), worlds, subject, check.Selection{})
}

// checkClean refuses cases on which the code as it stands breaks a rule, since every mutant would seem to be caught there.
func checkClean(cases []testCase) error {
	judge, err := judgeOf(0)
	if err != nil {
		return err
	}
	for _, c := range cases {
		outcome, err := judge.Screen(c.Scenario, c.index)
		if err != nil {
			return err
		}
		if outcome.Failed() {
			return fmt.Errorf("without any mutant, case %d of the %s world breaks %s", c.index+1, c.World(), outcome.Violations[0].Label())
		}
	}
	return judge.Close()
}

// try judges the cases that a mutant answers in its own way, as `snag check` would, until one breaks a rule.
func try(id int, cases []testCase) (mutation.Verdict, error) {
	verdict := mutation.Verdict{ID: id}
	judge, err := judgeOf(id)
	if err != nil {
		return verdict, err
	}
	for _, c := range cases {
		if !c.reaches[id] || digest(rule.PlayLocally(c.Scenario, start(id))) == c.answers {
			continue
		}
		verdict.Differing++
		outcome, err := judge.Screen(c.Scenario, c.index)
		if err != nil {
			return verdict, err
		}
		if outcome.Failed() {
			verdict.Rule = outcome.Violations[0].Rule
			break
		}
	}
	return verdict, judge.Close()
}

// start has the mutant active only while it answers, since checking a scenario runs the same packages.
func start(id int) func(scenario.Setup) (target.Player, error) {
	return func(setup scenario.Setup) (target.Player, error) {
		w, err := worlds.Named(setup.World())
		if err != nil {
			return nil, err
		}
		p := player{id: id}
		mutant.During(id, func() { p.Player, err = w.Reference(setup) })
		if err != nil {
			return nil, &target.Failure{Kind: target.Errored, Detail: err.Error()}
		}
		return p, nil
	}
}

type player struct {
	target.Player
	id int
}

func (p player) Do(step scenario.Step) (reply target.Reply, err error) {
	mutant.During(p.id, func() { reply, err = p.Player.Do(step) })
	return reply, err
}

var hashSeed = maphash.MakeSeed()

// digest covers every answer but for the order in which victims are listed.
func digest(run *rule.Run) uint64 {
	var hash maphash.Hash
	hash.SetSeed(hashSeed)
	maphash.WriteComparable(&hash, run.Err != nil)
	for _, reply := range run.AllReplies() {
		for _, row := range reply.Order {
			writeAll(&hash, row)
		}
		if reply.Cluster == nil {
			continue
		}
		for _, a := range reply.Apps {
			maphash.WriteComparable(&hash, a.Active)
			maphash.WriteComparable(&hash, a.Share)
			writeAll(&hash, a.Asks)
		}
		writeAll(&hash, reply.Queues)
		writeAll(&hash, reply.Containers)
		writeAll(&hash, reply.Reservations)
		writeAll(&hash, reply.Proposals)
		writeAll(&hash, slices.Sorted(slices.Values(reply.Warned)))
		writeAll(&hash, slices.Sorted(slices.Values(reply.Killed)))
		maphash.WriteComparable(&hash, reply.Runaway)
	}
	return hash.Sum64()
}

func writeAll[T comparable](hash *maphash.Hash, items []T) {
	maphash.WriteComparable(hash, len(items))
	for _, item := range items {
		maphash.WriteComparable(hash, item)
	}
}
