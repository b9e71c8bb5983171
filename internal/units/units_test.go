package units

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestCount(t *testing.T) {
	for n, want := range map[int64]string{0: "0", 999: "999", -999: "-999", 1000: "1,000", -1024000: "-1,024,000"} {
		assert.Equal(t, want, Count(n))
	}
}

func TestSpan(t *testing.T) {
	assert.Equal(t, "[0h, 24h)", Span(0, 86_400_000))
	assert.Equal(t, "[-1m, 60m)", Span(-60_000, 3_660_000))
	assert.Equal(t, "[2, 3)", Span(2, 1))
	assert.Equal(t, "[2026-03-01T00:00:00Z, 2026-03-01T00:00:00.001Z)", Span(1772323200000, 1))
	assert.Equal(t, "[9223372036854775806, 9223372036854775808)", Span(math.MaxInt64-1, 2))
}
