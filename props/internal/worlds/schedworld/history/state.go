package history

import (
	"cmp"
	"slices"

	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/props/target"
)

// FindNode returns the node with this id, or nil.
func FindNode(state *target.Cluster, id int64) *target.Node {
	return find(state.Nodes, id, func(n *target.Node) int64 { return n.ID })
}

// FindApp returns the app with this id, or nil.
func FindApp(state *target.Cluster, id int64) *target.App {
	return find(state.Apps, id, func(a *target.App) int64 { return a.ID })
}

// find looks first where the id would be in a sorted list, as most are.
func find[T any](list []T, id int64, idOf func(*T) int64) *T {
	for rest := list; len(rest) > 0; {
		middle := len(rest) / 2
		switch found := idOf(&rest[middle]); {
		case found == id:
			return &rest[middle]
		case found < id:
			rest = rest[middle+1:]
		default:
			rest = rest[:middle]
		}
	}
	for i := range list {
		if idOf(&list[i]) == id {
			return &list[i]
		}
	}
	return nil
}

// FindContainer returns the running container with this id, or nil. For many ids, use FindContainers.
func FindContainer(state *target.Cluster, id int64) *target.Container {
	for i := range state.Containers {
		if state.Containers[i].ID == id {
			return &state.Containers[i]
		}
	}
	return nil
}

// FindContainers returns the running containers that have these ids, by id.
func FindContainers(state *target.Cluster, ids []int64) map[int64]*target.Container {
	if len(ids) == 0 {
		return nil
	}
	wanted, found := SetOf(ids), make(map[int64]*target.Container, len(ids))
	for i := range state.Containers {
		if wanted.Has(state.Containers[i].ID) {
			found[state.Containers[i].ID] = &state.Containers[i]
		}
	}
	return found
}

// A Set holds ids, in order.
type Set []int64

// SetOf returns a set of the ids.
func SetOf(ids []int64) Set {
	if slices.IsSorted(ids) {
		return ids
	}
	return slices.Sorted(slices.Values(ids))
}

// Has reports whether the set holds an id.
func (s Set) Has(id int64) bool {
	_, found := slices.BinarySearch(s, id)
	return found
}

// Missing returns the containers of from that are not in others. The caller must not change them.
func Missing(from, others []target.Container) []target.Container {
	// Most steps change one stretch of the list, or nothing.
	for len(from) > 0 && len(others) > 0 && from[0].ID == others[0].ID {
		from, others = from[1:], others[1:]
	}
	for len(from) > 0 && len(others) > 0 && from[len(from)-1].ID == others[len(others)-1].ID {
		from, others = from[:len(from)-1], others[:len(others)-1]
	}
	if len(from) == 0 || len(others) == 0 {
		return slices.Clip(from)
	}
	present := make(Set, 0, 32)
	for i := range others {
		present = append(present, others[i].ID)
	}
	slices.Sort(present)
	var missing []target.Container
	for _, c := range from {
		if !present.Has(c.ID) {
			missing = append(missing, c)
		}
	}
	return missing
}

// MissingReservations is Missing for reservations, which need not have ids.
func MissingReservations(from, others []target.Container) (missing []target.Container) {
	for i, c := range from {
		same := func(o target.Container) bool { return o.Node == c.Node && o.App == c.App && o.Priority == c.Priority }
		unmoved := i < len(others) && same(others[i])
		if !unmoved && !slices.ContainsFunc(others, same) {
			missing = append(missing, c)
		}
	}
	return missing
}

// ReservedTotals sums a state's reservations for each request, in order of app and priority.
type ReservedTotals []reservedTotal

type reservedTotal struct {
	app, priority, nodes int64
	sum                  resource.Vector
}

// AnyPriority stands for all of an app's priorities.
const AnyPriority = -1

// Changed returns the totals after some reservations have gone and others have come.
func (r ReservedTotals) Changed(gone, come []target.Container) ReservedTotals {
	if len(gone)+len(come) == 0 {
		return r
	}
	r = slices.Clone(r)
	count := func(reservations []target.Container, sign int64) {
		for _, c := range reservations {
			at, found := slices.BinarySearchFunc(r, c, func(t reservedTotal, c target.Container) int {
				return cmp.Or(cmp.Compare(t.app, c.App), cmp.Compare(t.priority, c.Priority))
			})
			if !found {
				r = slices.Insert(r, at, reservedTotal{app: c.App, priority: c.Priority})
			}
			r[at].nodes, r[at].sum = r[at].nodes+sign, r[at].sum.Add(c.Vector().Times(sign))
		}
	}
	count(gone, -1)
	count(come, 1)
	return slices.DeleteFunc(r, func(t reservedTotal) bool { return t.nodes == 0 })
}

// Of returns how many nodes an app has reserved at a priority, and for how much.
func (r ReservedTotals) Of(app, priority int64) (nodes int64, sum resource.Vector) {
	if len(r) == 0 {
		return 0, sum
	}
	at, _ := slices.BinarySearchFunc(r, app, func(t reservedTotal, app int64) int { return cmp.Compare(t.app, app) })
	for ; at < len(r) && r[at].app == app; at++ {
		if priority == AnyPriority || r[at].priority == priority {
			nodes, sum = nodes+r[at].nodes, sum.Add(r[at].sum)
		}
	}
	return nodes, sum
}
