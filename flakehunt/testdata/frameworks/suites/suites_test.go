package suites

import (
	"testing"

	"github.com/stretchr/testify/suite"
	"pgregory.net/rapid"
)

type labels struct{ suite.Suite }

func (s *labels) TestCount() { s.Len(map[string]int{"a": 1, "b": 2}, 2) }

func (s *labels) TestOrder() {
	var keys []string
	for key := range map[string]int{"a": 1, "b": 2, "c": 3} { // blame TestLabels/TestOrder map-order
		keys = append(keys, key)
	}
	s.Equal([]string{"a", "b", "c"}, keys)
}

func TestLabels(t *testing.T) { suite.Run(t, new(labels)) }

func TestRareCase(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		if n := rapid.IntRange(0, 1000).Draw(t, "n"); n == 77 {
			t.Fatalf("cannot handle %d", n) // blame TestRareCase random
		}
	})
}
