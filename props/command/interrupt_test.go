package command

import (
	"context"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
)

func TestWorkThatIgnoresAnInterruptIsLeftRunning(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, interrupt := context.WithCancel(t.Context())
		never := make(chan int)
		defer close(never)
		_, err := untilInterrupted(ctx, func() (int, error) {
			interrupt()
			return <-never, nil
		})
		assert.ErrorIs(t, err, context.Canceled)
	})
}

func TestWorkThatEndsAtAnInterruptKeepsItsResult(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, interrupt := context.WithCancel(t.Context())
		interrupt()
		result, err := untilInterrupted(ctx, func() (string, error) { return "partial", nil })
		assert.NoError(t, err)
		assert.Equal(t, "partial", result)
	})
}
