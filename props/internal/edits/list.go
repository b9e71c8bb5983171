package edits

import "slices"

// A splice replaces some neighbouring items of a list.
type splice[T any] struct {
	at, removed int
	inserted    []T
}

// Splices turn one version of a list into the next. They are applied in order, and none touches what another inserted.
type Splices[T any] []splice[T]

func (all Splices[T]) apply(list []T) []T {
	for _, s := range all {
		list = slices.Replace(list, s.at, s.at+s.removed, s.inserted...)
	}
	return list
}

// add appends a splice, and joins it to the one before if they are neighbours.
func (all Splices[T]) add(at, removed int, inserted ...T) Splices[T] {
	if len(all) == 0 || all[len(all)-1].at+len(all[len(all)-1].inserted) != at {
		all = append(all, splice[T]{at: at})
	}
	last := &all[len(all)-1]
	last.removed, last.inserted = last.removed+removed, append(last.inserted, inserted...)
	return all
}

// between returns splices that turn one list into the other. They are as short as can be
// if items were only inserted, only removed or only changed, as at nearly every step.
func between[T any](from, to []T, same func(a, b *T) bool) (all Splices[T]) {
	for i, j := 0, 0; i < len(from) || j < len(to); {
		growth := (len(to) - j) - (len(from) - i)
		switch {
		case i < len(from) && j < len(to) && same(&from[i], &to[j]):
			i, j = i+1, j+1
		case growth > 0:
			all, j = all.add(j, 0, to[j]), j+1
		case growth < 0:
			all, i = all.add(j, 1), i+1
		default:
			all, i, j = all.add(j, 1, to[j]), i+1, j+1
		}
	}
	return all
}

func equal[T comparable](a, b *T) bool { return *a == *b }

func (all Splices[T]) equal(others Splices[T], same func(a, b *T) bool) bool {
	return slices.EqualFunc(all, others, func(a, b splice[T]) bool {
		return a.at == b.at && a.removed == b.removed && slices.EqualFunc(a.inserted, b.inserted, func(x, y T) bool { return same(&x, &y) })
	})
}

// A Change holds every item that differs between two versions of a list, and perhaps some that do not:
// taking Old from the first and adding New gives the items of the second.
type Change[T any] struct{ Old, New []T }

// Of returns the change that the splices make to a list.
func (all Splices[T]) Of(list []T) (change Change[T]) {
	growth := 0
	for _, s := range all {
		change.Old = append(change.Old, list[s.at-growth:][:s.removed]...)
		change.New = append(change.New, s.inserted...)
		growth += len(s.inserted) - s.removed
	}
	return change
}

// Compare returns the change between two lists, as parts of them.
func Compare[T comparable](from, to []T) Change[T] {
	for len(from) > 0 && len(to) > 0 && from[0] == to[0] {
		from, to = from[1:], to[1:]
	}
	for len(from) > 0 && len(to) > 0 && from[len(from)-1] == to[len(to)-1] {
		from, to = from[:len(from)-1], to[:len(to)-1]
	}
	return Change[T]{from, to}
}

// A List holds items by key, and records its own splices. Each change costs the same however long the list is.
type List[T any] struct {
	items    []T
	key      func(*T) int64
	position map[int64]int
	touched  []int
	flushed  int // the length at the last Flush
}

// NewList takes over the items.
func NewList[T any](items []T, key func(*T) int64) *List[T] {
	l := &List[T]{items: items, key: key, position: make(map[int64]int, len(items)), flushed: len(items)}
	for i := range items {
		l.position[key(&items[i])] = i
	}
	return l
}

// Set adds or replaces an item if it is present. Otherwise it removes it, and the last item takes its place.
func (l *List[T]) Set(item T, present bool) {
	key := l.key(&item)
	at, known := l.position[key]
	switch last := len(l.items) - 1; {
	case present && known:
		l.items[at] = item
	case present:
		at, l.position[key], l.items = last+1, last+1, append(l.items, item)
	case known:
		l.items[at], l.position[l.key(&l.items[last])] = l.items[last], at
		l.items = l.items[:last]
		delete(l.position, key)
	default:
		return
	}
	l.touched = append(l.touched, at)
}

// Flush returns the splices for what has changed since it was last called.
func (l *List[T]) Flush() (all Splices[T]) {
	kept := min(l.flushed, len(l.items))
	slices.Sort(l.touched)
	for _, at := range slices.Compact(l.touched) {
		if at < kept {
			all = all.add(at, 1, l.items[at])
		}
	}
	if l.flushed != len(l.items) {
		all = all.add(kept, l.flushed-kept, l.items[kept:]...)
	}
	l.touched, l.flushed = l.touched[:0], len(l.items)
	return all
}
