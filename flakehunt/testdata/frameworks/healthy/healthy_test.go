package healthy

import (
	"slices"
	"sync"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	"github.com/stretchr/testify/suite"
	"go.uber.org/goleak"
	"pgregory.net/rapid"
)

func TestSpecs(t *testing.T) { RunSpecs(t, "healthy") }

var _ = Describe("Sorting", func() {
	It("sorts", func() {
		if !slices.IsSorted(slices.Sorted(slices.Values([]int{2, 1}))) {
			Fail("not sorted")
		}
	})
})

type workers struct{ suite.Suite }

func (s *workers) TestLeaveNothingBehind() {
	defer goleak.VerifyNone(s.T(), goleak.IgnoreCurrent(), goleak.IgnoreAnyFunction("github.com/onsi/ginkgo/v2/internal/interrupt_handler.(*InterruptHandler).registerForInterrupts.func2"))
	var group sync.WaitGroup
	group.Go(func() {})
	group.Wait()
}

func TestWorkers(t *testing.T) { suite.Run(t, new(workers)) }

func TestAdditionCommutes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		if a, b := rapid.Int().Draw(t, "a"), rapid.Int().Draw(t, "b"); a+b != b+a {
			t.Fatal("it does not")
		}
	})
}
