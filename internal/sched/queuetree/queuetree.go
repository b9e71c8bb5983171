// Package queuetree reads the tree that dotted queue names form.
package queuetree

import (
	"errors"
	"fmt"
	"strings"
)

// MaxDepth is how deep queues may nest.
const MaxDepth = 64

// A QueueError is a wrong setting of one queue.
type QueueError struct {
	Queue string
	Err   error
}

func (e *QueueError) Error() string { return fmt.Sprintf("queue %s: %v", e.Queue, e.Err) }

// ParentOf returns the path of a queue's parent, which is empty for root.
func ParentOf(queue string) string { return queue[:max(0, strings.LastIndexByte(queue, '.'))] }

// Within reports whether a queue is the ancestor or lies below it.
func Within(queue, ancestor string) bool { return strings.HasPrefix(queue+".", ancestor+".") }

// Parents returns the index of each queue's parent, and −1 for root. The names
// must be paths, root first and parents before their children.
func Parents(names []string) ([]int, error) {
	if len(names) < 2 || names[0] != "root" {
		return nil, errors.New("the queues must be root and then at least one more")
	}
	parents, index := make([]int, len(names)), make(map[string]int, len(names))
	parents[0], index["root"] = -1, 0
	for i := 1; i < len(names); i++ {
		name := names[i]
		_, twice := index[name]
		parent, ok := index[ParentOf(name)]
		switch {
		case twice:
			return nil, &QueueError{name, errors.New("it is listed twice")}
		case !ok || strings.HasSuffix(name, "."):
			return nil, &QueueError{name, errors.New("no parent comes before it; names are paths such as root.a")}
		case strings.Count(name, ".") > MaxDepth:
			return nil, &QueueError{name, fmt.Errorf("it is nested past the limit of %d", MaxDepth)}
		}
		parents[i], index[name] = parent, i
	}
	return parents, nil
}
