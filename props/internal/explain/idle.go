package explain

import (
	"errors"
	"fmt"
	"slices"

	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/internal/sched/queuetree"
	"github.com/snag/snag/internal/units"
	"github.com/snag/snag/props/target"
)

// The questions of this file are played on a cluster where nothing else runs.

// playShares gives every leaf an app, so that the fair scheduler divides the cluster among them all.
func (e *explainer) playShares() *play {
	if e.config.Fair == nil {
		return e.start(e.setup())
	}
	p := e.start(withOneAppPerQueue(e.setup()))
	for _, leaf := range e.open {
		p.submit(leaf, nil)
	}
	p.monitor()
	return p
}

// findAmounts finds the most that the queue can get, and the most that one user can, of each resource.
func (e *explainer) findAmounts(q *Queue) (err error) {
	q.Most, q.OneUser, err = e.findAmountsWith(q, e.layout.forMemory, "")
	if err != nil || e.layout.forVcores == nil {
		return err
	}
	most, oneUser, err := e.findAmountsWith(q, e.layout.forVcores, "-vcores")
	q.Most, q.OneUser = q.Most.Max(most), q.OneUser.Max(oneUser)
	return err
}

func (e *explainer) findAmountsWith(q *Queue, sizes []resource.Vector, suffix string) (most, oneUser resource.Vector, err error) {
	containers := fmt.Sprintf("in containers of up to %s", e.size(sizes[0]))
	whole := e.start(withOneAppPerQueue(e.setup()))
	most, _ = e.fill(whole, q.Name, sizes, nil)
	if e.config.Fair != nil { // it has no limit on a user's resources
		q.add("most"+suffix, whole.evidence(e.heading("What is the most that %s, or one user there, can get %s? %s.", q.Name, containers, e.amount(most))))
		return most, most, whole.err
	}
	q.add("most"+suffix, whole.evidence(e.heading("What is the most that %s can get %s? %s.\n"+
		"User limits are lifted, so that one user stands for many.", q.Name, containers, e.amount(most))))

	user := e.start(e.setup())
	oneUser, placed := e.fill(user, q.Name, sizes, nil)
	// A user's last container may go past the limit. Play again with one fewer of each larger size, so that the last is a small one.
	for fixed := []int64{}; user.err == nil && len(fixed) < len(sizes)-1; {
		fixed = append(fixed, max(0, placed[len(fixed)]-1))
		user = e.start(e.setup())
		oneUser, placed = e.fill(user, q.Name, sizes, fixed)
	}
	q.add("user"+suffix, user.evidence(e.heading("What is the most that one user can get in %s %s? %s.", q.Name, containers, e.amount(oneUser))))
	return most, oneUser, errors.Join(whole.err, user.err)
}

// fill has one app ask for each size in turn: for the first sizes as many as are fixed, and for the others all it can get.
func (e *explainer) fill(p *play, queue string, sizes []resource.Vector, fixed []int64) (total resource.Vector, placed []int64) {
	app := p.submit(queue, nil)
	for i, size := range sizes {
		_, before := p.held(app)
		count := min(e.rules.fit.Count(e.total.Sub(total), size), maxContainers*4)
		if i < len(fixed) {
			count = fixed[i]
		}
		if count > 0 {
			p.ask(app, i+1, count, size)
			p.serve()
			p.ask(app, i+1, 0, size)
			p.place() // which drops any reservation
		}
		var after int64
		total, after = p.held(app)
		placed = append(placed, after-before)
	}
	return total, placed
}

// maxApps is as many apps as are tried.
const maxApps = 500

// findApps submits apps, each of another user, until one has to wait.
func (e *explainer) findApps(q *Queue) error {
	limit, configured := int64(maxApps), e.config.Leaves[q.Name].AppLimit
	if configured != nil {
		limit = min(limit, configured.Apps)
	}
	p := e.start(e.setup())
	for p.err == nil && q.Apps == p.apps && p.apps < limit {
		for range min(max(p.apps/2, 4), limit-p.apps) {
			p.submit(q.Name, &e.am)
		}
		p.serve()
		q.Apps = int64(len(p.state.Containers))
	}
	if configured != nil && q.Apps == configured.Apps {
		q.Notes = append(q.Notes, "its number of apps is limited by "+configured.Setting)
	} else {
		q.MoreApps = q.Apps == maxApps
	}
	if q.Apps > 1 {
		app := p.state.Containers[0].App
		p.ask(app, 1, 1, e.task)
		p.serve()
		_, count := p.held(app)
		if count < 2 && e.rules.fit.Fits(e.am.Add(e.task), q.OneUser) {
			q.Notes = append(q.Notes, fmt.Sprintf("with %s apps at once their AMs leave no room for a container, and none of them can finish", units.Count(q.Apps)))
		}
	}
	q.add("apps", p.evidence(e.heading("How many apps can run at once in %s? %s.", q.Name, q.AppsText())))
	return p.err
}

// tryJob runs the smallest job: an AM and one container.
func (e *explainer) tryJob(q *Queue) error {
	p := e.start(e.setup())
	app := p.submit(q.Name, &e.am)
	p.ask(app, 1, 1, e.task)
	p.serve()
	_, running := p.held(app)
	switch {
	case running >= 2:
	case running == 1:
		q.NoJob = fmt.Sprintf("an AM of %s starts, and leaves no room for a container of %s; %s", e.size(e.am), e.size(e.task), e.limitOn(q, e.am.Add(e.task)))
	case !slices.ContainsFunc(p.state.Apps, func(a target.App) bool { return a.Active }):
		q.NoJob = "no app is let in, since maxRunningApps is 0 here or above"
	default:
		q.NoJob = fmt.Sprintf("an AM of %s never starts; %s", e.size(e.am), e.limitOn(q, e.am))
	}
	answer := "Yes"
	if q.NoJob != "" {
		answer = "No: " + q.NoJob
	}
	q.add("job", p.evidence(e.heading("Can a job of an AM and one container run in %s? %s.", q.Name, answer)))
	return p.err
}

// limitOn names what keeps a job from getting the amount that it needs.
func (e *explainer) limitOn(q *Queue, needed resource.Vector) string {
	if e.config.Fair != nil {
		for _, above := range slices.Backward(e.config.Fair.Config().Queues) {
			if queuetree.Within(q.Name, above.Name) && above.Max != nil && !needed.Fits(*above.Max) {
				return fmt.Sprintf("the maxResources of %s is %s", above.Name, amountWithBoth(above.Max.Min(e.total)))
			}
		}
	}
	switch {
	case !e.rules.fit.Fits(needed, q.Most):
		return "the queue can get at most " + e.amount(q.Most)
	case e.config.Fair != nil && needed == e.am:
		return "maxAMShare leaves too little of the queue's share for it"
	case q.OneUser != q.Most:
		return "one user can get at most " + e.amount(q.OneUser)
	}
	return "no node has room for it"
}
