package scenario

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// An Amount is a quantity of one resource: "memory" in MB, "vcores", or any other name, such as "gpu".
type Amount struct {
	Name     string
	Quantity int64
}

// Amounts lists resources, each at most once. In files and in JSON it is a mapping: {memory: 4GB, gpu: 1}.
// A resource that is left out is zero in a size, and unbounded in a limit. No method changes its operands.
type Amounts []Amount

// Lookup returns the quantity of a resource, and whether it is listed.
func (a Amounts) Lookup(name string) (quantity int64, listed bool) {
	for _, amount := range a {
		if amount.Name == name {
			return amount.Quantity, true
		}
	}
	return 0, false
}

// Of returns the quantity of a resource, or 0.
func (a Amounts) Of(name string) int64 {
	quantity, _ := a.Lookup(name)
	return quantity
}

// Add returns a + b.
func (a Amounts) Add(b Amounts) Amounts { return a.addTimes(b, 1) }

// Sub returns a − b, which may be negative.
func (a Amounts) Sub(b Amounts) Amounts { return a.addTimes(b, -1) }

// Times returns n copies of a.
func (a Amounts) Times(n int64) Amounts { return Amounts{}.addTimes(a, n) }

func (a Amounts) addTimes(b Amounts, n int64) Amounts {
	sum := append(make(Amounts, 0, max(len(a), len(b))), a...)
	for _, amount := range b {
		at := slices.IndexFunc(sum, func(other Amount) bool { return other.Name == amount.Name })
		if at < 0 {
			at, sum = len(sum), append(sum, Amount{Name: amount.Name})
		}
		sum[at].Quantity += n * amount.Quantity
	}
	return sum
}

// Fits reports whether room has all that a needs. It does not matter if room is negative in another resource.
func (a Amounts) Fits(room Amounts) bool {
	return !slices.ContainsFunc(a, func(amount Amount) bool { return amount.Quantity > 0 && amount.Quantity > room.Of(amount.Name) })
}

// FitsLimit reports whether a can be added to used without passing a limit in a resource that a needs.
func (a Amounts) FitsLimit(used, limit Amounts) bool {
	return !slices.ContainsFunc(limit, func(most Amount) bool {
		needed := a.Of(most.Name)
		return needed > 0 && used.Of(most.Name)+needed > most.Quantity
	})
}

// Equal reports whether two sizes are the same, whatever their order and their zeros.
func (a Amounts) Equal(b Amounts) bool {
	return !slices.ContainsFunc(a, func(x Amount) bool { return x.Quantity != b.Of(x.Name) }) &&
		!slices.ContainsFunc(b, func(x Amount) bool { return x.Quantity != a.Of(x.Name) })
}

// String gives the amounts with their units, as in "4096 MB/2 vcores/1 gpu".
func (a Amounts) String() string {
	var parts []string
	for _, amount := range a {
		unit := amount.Name
		if unit == "memory" {
			unit = "MB"
		}
		parts = append(parts, fmt.Sprint(amount.Quantity, " ", unit))
	}
	return cmp.Or(strings.Join(parts, "/"), "nothing")
}

// MarshalJSON writes an object.
func (a Amounts) MarshalJSON() ([]byte, error) {
	text := []byte{'{'}
	for i, amount := range a {
		if i > 0 {
			text = append(text, ',')
		}
		name, err := json.Marshal(amount.Name)
		if err != nil {
			return nil, err
		}
		text = strconv.AppendInt(append(append(text, name...), ':'), amount.Quantity, 10)
	}
	return append(text, '}'), nil
}

// UnmarshalJSON reads an object, and lists its resources by name.
func (a *Amounts) UnmarshalJSON(text []byte) error {
	if string(text) == "{}" { // most figures in a reply are
		*a = Amounts{}
		return nil
	}
	var byName map[string]int64
	if err := json.Unmarshal(text, &byName); err != nil || byName == nil {
		return err
	}
	*a = make(Amounts, 0, len(byName))
	for name, quantity := range byName {
		*a = append(*a, Amount{name, quantity})
	}
	slices.SortFunc(*a, func(x, y Amount) int { return strings.Compare(x.Name, y.Name) })
	return nil
}

const (
	// maxQuantity keeps the sum of all of a scenario's asks within int64.
	maxQuantity  = 1 << 48
	maxResources = 32
)

var resourceName = regexp.MustCompile(`^[a-z][a-z0-9_./-]*$`)

func (a Amounts) check() error {
	if len(a) > maxResources {
		return fmt.Errorf("got %d resources; the limit is %d", len(a), maxResources)
	}
	for i, amount := range a {
		_, twice := a[:i].Lookup(amount.Name)
		switch {
		case amount.Name != "memory" && amount.Name != "vcores" && !resourceName.MatchString(amount.Name):
			return fmt.Errorf("%q is not the name of a resource; expected a letter, and then letters, digits and _./-", amount.Name)
		case twice:
			return fmt.Errorf("%q is given twice; expected it once", amount.Name)
		case amount.Quantity < 0 || amount.Quantity > maxQuantity:
			return fmt.Errorf("%s is %d; expected from 0 to %d", amount.Name, amount.Quantity, int64(maxQuantity))
		}
	}
	return nil
}

// checkSize also refuses an ask for nothing.
func (a Amounts) checkSize() error {
	if a.Equal(nil) {
		return fmt.Errorf("got %v; expected some of a resource, as in {memory: 1GB, vcores: 1}", a)
	}
	return a.check()
}
