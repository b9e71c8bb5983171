package vary

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// keysInOrder lists every key of -with as String writes them: seeds come after what a reader looks for.
var keysInOrder = sync.OnceValue(func() []key {
	var keys, last []key
	for _, source := range slices.Concat(All().Unseeded(), All().Seeded()) {
		keys = append(keys, slices.DeleteFunc(slices.Clone(source.keys), func(k key) bool { return k.last })...)
	}
	for _, source := range All() {
		last = append(last, slices.DeleteFunc(slices.Clone(source.keys), func(k key) bool { return !k.last })...)
	}
	return append(keys, last...)
})

// String spells the conditions as Parse reads them.
func (c Conditions) String() string {
	var items []string
	for _, k := range keysInOrder() {
		for _, value := range k.write(c) {
			items = append(items, k.name+"="+value)
		}
	}
	return strings.Join(items, ",")
}

var (
	spacedEquals = regexp.MustCompile(`\s*=\s*`)
	itemStart    = regexp.MustCompile(`\s+([\w.]+=)`)
)

// Parse reads the value of -with: key=value items between commas or spaces.
func Parse(text string) (Conditions, error) {
	var c Conditions
	seen := map[string]bool{}
	text = itemStart.ReplaceAllString(spacedEquals.ReplaceAllString(text, "="), ",$1")
	for item := range strings.SplitSeq(text, ",") {
		item = strings.TrimSpace(item)
		if item == "" {
			continue
		}
		name, value, _ := strings.Cut(item, "=")
		k, err := keyNamed(strings.ToLower(name))
		if err == nil && seen[k.name] && !k.repeats {
			return Conditions{}, fmt.Errorf("%s is given twice", k.name)
		}
		if err == nil {
			seen[k.name], err = true, k.read(&c, value)
		}
		if err != nil {
			return Conditions{}, fmt.Errorf("%s: %w", item, err)
		}
	}
	for _, source := range All() {
		if source.check == nil {
			continue
		}
		if err := source.check(c); err != nil {
			return Conditions{}, err
		}
	}
	return c, nil
}

func keyNamed(name string) (key, error) {
	var names []string
	for _, k := range keysInOrder() {
		if k.name == name {
			return k, nil
		}
		names = append(names, k.name)
	}
	return key{}, fmt.Errorf("unknown condition: want one of %s", strings.Join(names, ", "))
}

// valueIf is what a key writes that has one value, if it is set.
func valueIf(set bool, value string) []string {
	if set {
		return []string{value}
	}
	return nil
}

// seedKey is the key of a field that holds a seed, where 0 is unset.
func seedKey(name string, field func(*Conditions) *uint64) key {
	return key{
		name:  name,
		write: func(c Conditions) []string { return valueIf(*field(&c) != 0, strconv.FormatUint(*field(&c), 10)) },
		read: func(c *Conditions, value string) error {
			seed, err := strconv.ParseUint(value, 10, 64)
			if err != nil || seed == 0 {
				return errors.New("want a seed: a whole number from 1")
			}
			*field(c) = seed
			return nil
		},
	}
}

// frameworkSeedKey is the key of a seed that a test framework takes as a flag of the same name.
func frameworkSeedKey(name string, field func(*Conditions) *uint64) key {
	k := seedKey(name, field)
	k.last = true
	return k
}

// countKey is the key of a field that holds a count, where 0 is unset.
func countKey(name string, field func(*Conditions) *int) key {
	return key{
		name:  name,
		write: func(c Conditions) []string { return valueIf(*field(&c) != 0, strconv.Itoa(*field(&c))) },
		read: func(c *Conditions, value string) (err error) {
			*field(c), err = parseCount(value)
			return err
		},
	}
}

func parseCount(text string) (int, error) {
	n, err := strconv.ParseInt(text, 10, 32)
	if err != nil || n < 1 {
		return 0, errors.New("want a whole number from 1")
	}
	return int(n), nil
}

// formatDuration stays within ASCII, so that a replay command survives any terminal.
func formatDuration(d time.Duration) string { return strings.ReplaceAll(d.String(), "µ", "u") }

// drawSeed is short enough to type, and far enough below today's Unix time
// that the hooks never take it for a reading of the clock.
func drawSeed(random *rand.Rand) uint64 { return 1 + random.Uint64N(mostSeeds) }

const mostSeeds = 999_999_999

func (l *Launch) addSeed(name string, seed uint64) {
	l.Hooks = append(l.Hooks, name+"="+strconv.FormatUint(seed, 10))
}

// A wordSwitch is a field that one word of a key turns on.
type wordSwitch struct {
	word  string
	field func(*Conditions) *bool
}

// switchesKey is a key with an item for each switch that is on.
func switchesKey(name string, switches ...wordSwitch) key {
	return key{
		name: name, repeats: len(switches) > 1,
		write: func(c Conditions) (words []string) {
			for _, s := range switches {
				words = append(words, valueIf(*s.field(&c), s.word)...)
			}
			return words
		},
		read: func(c *Conditions, value string) error {
			var items []string
			for _, s := range switches {
				if strings.EqualFold(value, s.word) {
					*s.field(c) = true
					return nil
				}
				items = append(items, name+"="+s.word)
			}
			return errors.New("want " + strings.Join(items, " or "))
		},
	}
}
