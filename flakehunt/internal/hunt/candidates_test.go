package hunt

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestARoundGivesSeedsToTheTestsThatCanAffordThem(t *testing.T) {
	const ms = time.Millisecond
	test := func(name string, weight chance, cost, used time.Duration) *candidate {
		return &candidate{name: name, drawn: weight, cost: cost, used: used, seedsLeft: 5000}
	}
	apart := test("apart", muchChance, ms, 0)
	apart.needsOwnProcess = true
	nearlyDone := test("nearly done", muchChance, ms, 0)
	nearlyDone.seedsLeft = 10
	for _, c := range []struct {
		why        string
		candidates []*candidate
		tests      []string
		seeds      int
	}{
		{"half of 900 ms each is 450 and 300 seeds, and 256 is the power of two below both",
			[]*candidate{test("a", muchChance, ms, 0), test("b", muchChance, 3*ms/2, 0)}, []string{"a", "b"}, 256},
		{"the slow test affords 45 seeds, so it waits for a round of its own",
			[]*candidate{test("quick", muchChance, ms, 0), test("slow", muchChance, 10*ms, 0)}, []string{"quick"}, 256},
		{"the quick test has had its half of 1,800 ms, which leaves the slow one 90 seeds",
			[]*candidate{test("quick", muchChance, ms, 900*ms), test("slow", muchChance, 10*ms, 0)}, []string{"slow"}, 64},
		{"a test with little chance gets a ninth of the time, and the other 800 seeds",
			[]*candidate{test("maps", littleChance, ms, 0), test("random", muchChance, ms, 0)}, []string{"random"}, 512},
		{"a test that needs its own process shares no round with one that does not",
			[]*candidate{test("a", muchChance, ms, 0), apart}, []string{"a"}, 256},
		{"no test gets more seeds than it has left", []*candidate{nearlyDone}, []string{"nearly done"}, 10},
		{"one seed would take more than the time left", []*candidate{test("slow", muchChance, time.Second, 0)}, []string{}, 0},
	} {
		tests, seeds := nextRound(c.candidates, 900*ms, 1024)
		assert.Equal(t, c.tests, namesOf(tests), c.why)
		assert.Equal(t, c.seeds, seeds, c.why)
	}
}
