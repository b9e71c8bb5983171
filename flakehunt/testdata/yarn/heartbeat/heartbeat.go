// Package heartbeat places containers on a node. As in YARN-8513, proposing and
// committing disagree on what fits, and nothing stops a rejected proposal from being made again.
package heartbeat

// Resource is memory in GB, and cores.
type Resource struct{ Memory, Cores int }

// Request is an app's wish for one container.
type Request struct {
	App  string
	Size Resource
}

// Queue holds the requests of apps with equal priority.
type Queue struct {
	Headroom Resource
	Pending  map[string]Resource
}

// Heartbeat places one container, if any can be proposed.
func (q *Queue) Heartbeat() (app string, placed bool) {
	requests := q.requests()
	for {
		proposal, found := q.propose(requests)
		if !found || q.commit(proposal) {
			return proposal.App, found
		}
	}
}

func (q *Queue) requests() []Request {
	var requests []Request
	for app, size := range q.Pending {
		requests = append(requests, Request{app, size})
	}
	return requests
}

// propose compares only the larger of the two resources.
func (q *Queue) propose(requests []Request) (Request, bool) {
	for _, r := range requests {
		if max(r.Size.Memory, r.Size.Cores) <= max(q.Headroom.Memory, q.Headroom.Cores) {
			return r, true
		}
	}
	return Request{}, false
}

func (q *Queue) commit(r Request) bool {
	if r.Size.Memory > q.Headroom.Memory || r.Size.Cores > q.Headroom.Cores {
		return false
	}
	q.Headroom = Resource{q.Headroom.Memory - r.Size.Memory, q.Headroom.Cores - r.Size.Cores}
	delete(q.Pending, r.App)
	return true
}
