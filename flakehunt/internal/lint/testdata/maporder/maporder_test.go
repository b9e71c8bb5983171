package maporder

import (
	"maps"
	"reflect"
	"slices"
	"testing"
)

var ages = map[string]int{"ann": 1, "bob": 1}

func TestInOrder(t *testing.T) {
	want := []string{"ann", "bob"}
	var names []string
	for name := range ages {
		names = append(names, name)
	}
	_ = len(names) == 2 && reflect.DeepEqual(names, want)   // want "names is in the order of a range over a map"
	_ = slices.Equal(Keys(ages), want)                      // want `Keys\(ages\) is in the order`
	_ = slices.Equal(slices.Collect(maps.Keys(ages)), want) // want "sort it first"
}

func TestOrderCannotMatter(t *testing.T) {
	names := Keys(ages)
	slices.Sort(names)
	_ = slices.Equal(names, []string{"ann", "bob"})
	_ = slices.Equal(SortedKeys(ages), []string{"ann", "bob"})
	_ = slices.Equal(Keys(ages), []string{"ann"})
	_ = slices.Equal(slices.Collect(maps.Values(ages)), []int{1, 1})
}

func TestAcceptsEitherOrder(t *testing.T) {
	names := Keys(ages)
	_ = slices.Equal(names, []string{"ann", "bob"}) || slices.Equal(names, []string{"bob", "ann"})
}

func TestOnlyCounts(t *testing.T) {
	var counts []int
	for range ages {
		counts = append(counts, len(counts))
	}
	_ = slices.Equal(counts, []int{0, 1})
}
