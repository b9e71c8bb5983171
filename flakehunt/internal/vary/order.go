package vary

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Order sets which tests run before a test in its process.
var Order = &Source{
	Name: "order", Doc: "the order of the tests, running alone, and Ginkgo's seed",
	Cause: "test-order", Exposure: 0.02,
	keys: []key{
		{
			name: "order", repeats: true, read: readOrder,
			write: func(c Conditions) []string {
				return slices.Concat(
					valueIf(c.Shuffle != 0, strconv.FormatInt(c.Shuffle, 10)),
					valueIf(len(c.Sequence) > 0, strings.Join(c.Sequence, "+")),
					valueIf(c.Alone, "alone"))
			},
		},
		frameworkSeedKey("ginkgo.seed", func(c *Conditions) *uint64 { return &c.GinkgoSeed }),
	},
	copy: func(c *Conditions, from Conditions) {
		c.Shuffle, c.Sequence, c.Alone, c.GinkgoSeed = from.Shuffle, from.Sequence, from.Alone, from.GinkgoSeed
	},
	rotate: func(c *Conditions, plan Plan, _ int, random *rand.Rand) {
		c.Shuffle, c.Sequence, c.Alone = int64(drawSeed(random)), nil, false
		if plan.Ginkgo {
			c.GinkgoSeed = drawSeed(random)
		}
	},
	apply: func(c Conditions, launch *Launch) {
		if c.Shuffle != 0 {
			launch.Flags = append(launch.Flags, fmt.Sprint("-test.shuffle=", c.Shuffle))
		}
		if c.GinkgoSeed != 0 {
			launch.Flags = append(launch.Flags, fmt.Sprint("-ginkgo.seed=", c.GinkgoSeed))
		}
	},
}

// MaxSequence is the most tests that can be put in a given order: one shuffle in n! does it.
const MaxSequence = 7

var testName = regexp.MustCompile(`^(Test|Fuzz|Example)[\pL\pN_]*$`)

// readOrder allows alone beside a shuffle seed, which then orders the tests that still share a process.
func readOrder(c *Conditions, value string) error {
	if strings.EqualFold(value, "alone") {
		c.Alone = true
		return nil
	}
	if c.Shuffle != 0 || len(c.Sequence) > 0 {
		return errors.New("an order is given twice")
	}
	if seed, err := strconv.ParseInt(value, 10, 64); err == nil && seed != 0 {
		c.Shuffle = seed
		return nil
	}
	for name := range strings.SplitSeq(value, "+") {
		name = strings.TrimSpace(name)
		if !testName.MatchString(name) {
			return errors.New("want a shuffle seed other than 0, alone, or tests in order, such as TestA+TestB")
		}
		c.Sequence = append(c.Sequence, name)
	}
	return nil
}
