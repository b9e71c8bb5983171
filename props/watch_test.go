package props

import (
	"errors"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/snag/snag/props/scenario"
	"github.com/snag/snag/props/target"
)

func TestATargetThatNeverReturnsIsAHangAndIsAskedNothingMore(t *testing.T) {
	s, err := scenario.Load("testdata/regressions/refused-update.yaml")
	require.NoError(t, err)
	synctest.Test(t, func(t *testing.T) {
		release := make(chan struct{})
		defer close(release)
		holds := Property(target.New(target.Capabilities{Name: "stuck", Supports: []string{"plan"}}, func(scenario.Setup) (target.Player, error) {
			<-release
			return nil, errors.New("too late")
		}))
		assert.ErrorContains(t, holds(s), "hang on plan: no answer within 6s")
		assert.ErrorIs(t, holds(s), errors.ErrUnsupported)
	})
}
