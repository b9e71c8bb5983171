// Package explain answers an operator's questions about a scheduler's configuration.
// Each answer is what happened in a scenario that was played on a target.
package explain

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/internal/sched/queuetree"
	"github.com/snag/snag/props/internal/targets/hadoop/xmlconf"
	"github.com/snag/snag/props/scenario"
	"github.com/snag/snag/props/target"
)

// Options say what to ask about.
type Options struct {
	Nodes Nodes
	// AM and Container are the sizes that apps ask for. Zero leaves the choice to this package.
	AM, Container Size
	// Queues limits the answers to the leaves at or below these. Empty means all.
	Queues []string
}

// A Report holds the answers. Its JSON form is that of 'snag explain -json'.
type Report struct {
	Version   int             `json:"version"`
	Config    string          `json:"config"`
	Target    string          `json:"target"`
	Scheduler string          `json:"scheduler"`
	Nodes     Nodes           `json:"nodes"`
	AM        resource.Vector `json:"am"`
	Container resource.Vector `json:"container"`
	// MemoryOnly says that the scheduler pays no attention to vcores.
	MemoryOnly bool `json:"memory_only"`
	// Merged says that the cluster was played as one node.
	Merged bool `json:"merged"`
	// Warnings are about the files, and Notes about the answers as a whole.
	Warnings []string `json:"warnings,omitempty"`
	Notes    []string `json:"notes,omitempty"`
	Queues   []Queue  `json:"queues"`
}

// A Queue holds the answers about one leaf.
type Queue struct {
	Name string `json:"name"`
	// Guarantee is, in the fair scheduler, the share while every queue is busy.
	Guarantee resource.Vector `json:"guarantee"`
	Most      resource.Vector `json:"most"`
	OneUser   resource.Vector `json:"one_user"`
	Apps      int64           `json:"apps"`
	// MoreApps says that no more were tried.
	MoreApps bool `json:"more_apps,omitempty"`
	// Wait is nil if the queue has no guarantee or takes no app.
	Wait *Wait `json:"wait,omitempty"`
	// NoJob says why no job can run, if none can.
	NoJob string   `json:"no_job,omitempty"`
	Notes []string `json:"notes,omitempty"`

	Scenarios []Evidence `json:"-"`
}

// Evidence is the scenario behind an answer.
type Evidence struct {
	// Question is one word, fit for a file's name.
	Question string
	*scenario.Scenario
}

// HasFindings reports whether some queue can run no job.
func (r Report) HasFindings() bool {
	return slices.ContainsFunc(r.Queues, func(q Queue) bool { return q.NoJob != "" })
}

// An explainer plays the scenarios for one configuration on one cluster.
type explainer struct {
	ctx     context.Context
	session target.Session
	config  xmlconf.Config
	rules   sizeRules
	layout  layout
	total   resource.Vector
	// am is every app's master, usual a container of a full cluster, and task the one container of the smallest job.
	am, usual, task resource.Vector
	// open lists the leaves that take apps.
	open []string
}

// Leaves returns the paths of the leaves that the options ask about.
func Leaves(config xmlconf.Config, options Options) ([]string, error) {
	if config.Capacity == nil && config.Fair == nil {
		return nil, fmt.Errorf("the configuration describes the %s world; expected a capacity or fair scheduler", config.World())
	}
	leaves := slices.DeleteFunc(leavesOf(config.Setup), func(name string) bool { return config.Leaves[name].Placeholder })
	within := func(leaf, chosen string) bool {
		return queuetree.Within(leaf, chosen) || queuetree.Within(leaf, "root."+chosen)
	}
	for _, chosen := range options.Queues {
		if !slices.ContainsFunc(leaves, func(leaf string) bool { return within(leaf, chosen) }) {
			return nil, fmt.Errorf("-queue: there is no queue %q; the leaves are %.500s", chosen, strings.Join(leaves, ", "))
		}
	}
	return slices.DeleteFunc(leaves, func(leaf string) bool {
		return len(options.Queues) > 0 && !slices.ContainsFunc(options.Queues, func(chosen string) bool { return within(leaf, chosen) })
	}), nil
}

func leavesOf(setup scenario.Setup) []string {
	var names []string
	if setup.Fair != nil {
		for _, q := range setup.Fair.Config().Queues {
			names = append(names, q.Name)
		}
	} else {
		for _, q := range setup.Capacity.Config().Queues {
			names = append(names, q.Name)
		}
	}
	isParent := map[string]bool{}
	for _, name := range names {
		isParent[queuetree.ParentOf(name)] = true
	}
	return slices.DeleteFunc(names, func(name string) bool { return isParent[name] })
}

// Explain plays the scenarios, and calls done after each leaf. With an error, it returns the leaves that were finished.
func Explain(ctx context.Context, session target.Session, config xmlconf.Config, options Options, done func()) (Report, error) {
	leaves, err := Leaves(config, options)
	if err != nil {
		return Report{}, err
	}
	e := &explainer{ctx: ctx, session: session, config: config, rules: sizeRulesOf(config.Setup), total: options.Nodes.Total()}
	if e.usual, err = UsualContainer(config.Setup, options); err != nil {
		return Report{}, err
	}
	if e.am, err = e.rules.chosen("-am", options.AM, options.Nodes); err != nil {
		return Report{}, err
	}
	e.task = e.rules.round(resource.Vector(options.Container))
	e.layout = newLayout(options, e.rules, e.usual, e.task)
	e.open = slices.DeleteFunc(leavesOf(config.Setup), func(name string) bool { return !e.takesApps(name) })
	report := Report{
		Version: 1, Scheduler: config.World(), Nodes: options.Nodes, AM: e.am, Container: e.usual,
		MemoryOnly: e.rules.fit == resource.MemoryOnly, Merged: e.layout.merged, Warnings: config.Warnings,
	}
	shares := e.playShares()
	if shares.err != nil {
		return report, fmt.Errorf("finding the guarantees: %w", shares.err)
	}
	var promised int64
	for _, name := range e.open {
		promised += shares.queue(name).Share.Memory
	}
	if promised > e.total.Memory+e.total.Memory/100 {
		report.Notes = []string{fmt.Sprintf("the queues' minResources promise %s, more than the cluster has, so the guarantees cannot all be met at once", memory(promised))}
	}
	for _, name := range leaves {
		q, err := e.explainLeaf(name, shares)
		if err != nil {
			return report, fmt.Errorf("%s: %w", name, err)
		}
		report.Queues = append(report.Queues, q)
		done()
	}
	return report, nil
}

func (e *explainer) takesApps(name string) bool {
	leaf := e.config.Leaves[name]
	return !leaf.Placeholder && !leaf.Stopped && (leaf.AppLimit == nil || leaf.AppLimit.Apps > 0)
}

func (e *explainer) explainLeaf(name string, shares *play) (Queue, error) {
	q, leaf := Queue{Name: name, Guarantee: shares.queue(name).Guaranteed}, e.config.Leaves[name]
	if e.config.Fair != nil {
		q.Guarantee = shares.queue(name).Share
	}
	guarantee := shares.Scenario
	guarantee.Comment = e.heading("What is %s guaranteed? %s.", name, e.amount(q.Guarantee))
	q.Scenarios = []Evidence{{"guarantee", &guarantee}}
	switch {
	case leaf.Stopped:
		q.Notes = []string{"its state is STOPPED, so it takes no app"}
		return q, nil
	case !e.takesApps(name):
		q.NoJob = "it takes no app, since " + leaf.AppLimit.Setting + " is 0"
		return q, nil
	}
	err := errors.Join(e.findAmounts(&q), e.findApps(&q))
	if err == nil {
		err = e.tryJob(&q)
	}
	if err == nil && q.Guarantee.Memory > 0 && q.Most.Memory > 0 {
		err = e.findWait(&q)
	}
	if q.NoJob == "" && q.Most.Memory < q.Guarantee.Memory*9/10 {
		q.Notes = append(q.Notes, "even on an idle cluster it cannot get its guarantee, for lack of nodes, of vcores or of larger containers")
	}
	if leaf.Labelled && q.NoJob != "" {
		q.NoJob, q.Notes = "", append(q.Notes, "its jobs can run only on labelled nodes, which are not modelled")
	}
	return q, err
}

// heading words a question and its answer for the top of a scenario file.
func (e *explainer) heading(format string, args ...any) string {
	text := fmt.Sprintf(format, args...) + "\nThe caps on assignments per heartbeat are lifted, to save steps."
	if e.layout.merged {
		text += "\nOne node stands for the whole cluster, and a large container for many of the usual size."
	}
	return text
}

func (e *explainer) amount(v resource.Vector) string {
	return amount(v, e.rules.fit == resource.MemoryOnly)
}

func (e *explainer) size(v resource.Vector) string {
	return size(v, e.rules.fit == resource.MemoryOnly)
}

// setup returns the configuration as every scenario plays it: a heartbeat places all that it can.
func (e *explainer) setup() scenario.Setup {
	setup := scenario.Scenario{Setup: e.config.Setup}.Clone().Setup
	largest := new(scenario.Resource(e.rules.most.Max(e.layout.largest())))
	f := setup.Fair
	if f != nil {
		f.AssignMultiple, f.DynamicAssign, f.MaxAssign, f.MaxAllocation = true, false, -1, largest
		return setup
	}
	c := setup.Capacity
	c.MaxAssignments, c.MaxOffSwitch, c.MaxAllocation = -1, -1, largest
	// Hadoop ignores the factor where there is no guarantee to multiply. The model does not.
	lacksGuarantee, leaves := map[string]bool{}, leavesOf(setup)
	for i, q := range c.Queues {
		lacksGuarantee[q.Name] = q.Capacity == 0 || lacksGuarantee[queuetree.ParentOf(q.Name)]
		if lacksGuarantee[q.Name] && slices.Contains(leaves, q.Name) {
			c.Queues[i].UserLimitFactor = -scenario.One
		}
	}
	return setup
}

// withOneAppPerQueue lets one app in each leaf stand for any number of users, whatever the other leaves run.
func withOneAppPerQueue(setup scenario.Setup) scenario.Setup {
	if setup.Fair != nil {
		for i, q := range setup.Fair.Queues {
			if q.MaxApps > 0 {
				setup.Fair.Queues[i].MaxApps = -1
			}
		}
		return setup
	}
	if len(setup.Capacity.Queues) == 0 {
		setup.Capacity.Queues = []scenario.CapacityQueue{scenario.NewCapacityQueue("root.default", 100*scenario.One)}
	}
	leaves := leavesOf(setup)
	for i, q := range setup.Capacity.Queues {
		if slices.Contains(leaves, q.Name) {
			setup.Capacity.Queues[i].UserLimitFactor, setup.Capacity.Queues[i].UserLimit = -scenario.One, 100*scenario.One
		}
	}
	return setup
}
