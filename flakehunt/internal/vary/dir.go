package vary

import (
	"errors"
	"math/rand/v2"
	"strconv"
	"strings"
)

// Dir sets the order in which an open directory lists its entries.
var Dir = &Source{
	Name: "dir", Doc: "the order of a File's ReadDir, Readdir and Readdirnames",
	Cause: "dir-order", NeedsOverlay: true, Exposure: 0.04,
	Remedy: Remedy{InTest: "The order of a listing differs between file systems: sort the entries, or use os.ReadDir, which does."},
	keys: []key{{
		name:  "dir",
		write: func(c Conditions) []string { return valueIf(c.DirOrder != 0, c.DirOrder.String()) },
		read: func(c *Conditions, value string) (err error) {
			c.DirOrder, err = parseDirOrder(value)
			return err
		},
	}},
	copy: func(c *Conditions, from Conditions) { c.DirOrder = from.DirOrder },
	rotate: func(c *Conditions, _ Plan, n int, random *rand.Rand) {
		c.DirOrder = []DirOrder{Reversed, Sorted, Reversed + DirOrder(drawSeed(random)), Reversed + DirOrder(drawSeed(random))}[n%4]
	},
	apply: func(c Conditions, launch *Launch) { launch.addSeed("dir", uint64(c.DirOrder)) },
}

// DirOrder is Sorted, Reversed or, above those, the seed of a shuffle. 0 is the file system's own order.
type DirOrder uint64

// The orders by name.
const (
	Sorted DirOrder = iota + 1
	Reversed
)

func (o DirOrder) String() string {
	switch o {
	case Sorted:
		return "sorted"
	case Reversed:
		return "reversed"
	}
	return strconv.FormatUint(uint64(o), 10)
}

func parseDirOrder(text string) (DirOrder, error) {
	for _, order := range []DirOrder{Sorted, Reversed} {
		if strings.EqualFold(text, order.String()) {
			return order, nil
		}
	}
	seed, err := strconv.ParseUint(text, 10, 64)
	if err != nil || DirOrder(seed) <= Reversed {
		return 0, errors.New("want sorted, reversed, or a seed: a whole number from 3")
	}
	return DirOrder(seed), nil
}
