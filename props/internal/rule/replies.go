package rule

import (
	"iter"

	"github.com/snag/snag/props/internal/edits"
	"github.com/snag/snag/props/scenario"
	"github.com/snag/snag/props/target"
)

// LargeCluster is the number of nodes, queues, apps, containers and reservations from which a run stores
// edits. Below it, whole states are quicker to read. Only tests change it.
var LargeCluster = 200

// A localSession is one of target.New.
type localSession interface{ Player() target.Player }

// do plays the next step, and returns its reply as it is stored.
func (r *Run) do(step *scenario.Step) (target.Reply, error) {
	if r.editor != nil {
		reply, placements, err := r.editor.DoAsEdit(*step)
		return r.Edits.Record(reply, &placements), err
	}
	reply, err := r.bench.Session.Do(*step)
	if r.Edits == nil && reply.Cluster != nil && step.Round == nil && edits.Size(reply.Cluster) >= LargeCluster {
		r.Edits = edits.NewLog(len(r.Replies))
		if local, ok := r.bench.Session.(localSession); ok {
			r.editor, _ = local.Player().(edits.Editor)
		}
	}
	if r.Edits != nil {
		reply = r.Edits.Record(reply, nil)
	}
	return reply, err
}

// Reply returns the whole reply to a step. For many steps of a large cluster, AllReplies is quicker.
func (r *Run) Reply(step int) target.Reply { return r.Reader()(step) }

// Reader returns a Reply that is quick while the steps rise. The lists of a large cluster are good only until its next call.
func (r *Run) Reader() func(step int) target.Reply {
	cursor := edits.Cursor{Log: r.Edits}
	return func(step int) target.Reply { return cursor.Whole(step, r.Replies[step]) }
}

// AllReplies yields each whole reply. The lists of a large cluster are good only until the next.
func (r *Run) AllReplies() iter.Seq2[int, target.Reply] {
	return func(yield func(int, target.Reply) bool) {
		reply := r.Reader()
		for step := range r.Replies {
			if !yield(step, reply(step)) {
				return
			}
		}
	}
}

// Keep returns a state from one of the run's replies that later steps do not change.
func (r *Run) Keep(state *target.Cluster) *target.Cluster {
	if r.Edits == nil {
		return state
	}
	return edits.Clone(state)
}
