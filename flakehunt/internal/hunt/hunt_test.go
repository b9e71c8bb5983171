package hunt

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestAPackageLeavesTimeOnlyForThoseStillWaiting(t *testing.T) {
	for waiting, want := range map[int]time.Duration{0: time.Minute, 1: 30 * time.Second, 3: 30 * time.Second, 4: 20 * time.Second} {
		assert.Equal(t, want, partOf(time.Minute, waiting, 3), "of a minute, with %d packages waiting to run three at a time", waiting)
	}
}
