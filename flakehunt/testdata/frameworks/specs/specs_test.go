package specs

import (
	"testing"

	. "github.com/onsi/ginkgo/v2"
)

func TestSpecs(t *testing.T) { RunSpecs(t, "specs") }

var cached int

var _ = Describe("Cache", func() {
	It("starts empty", func() {
		if cached != 0 {
			Fail("something is cached") // blame TestSpecs test-order
		}
	})
})

var _ = Describe("Loader", func() {
	It("fills the cache", func() { cached++ })
})
