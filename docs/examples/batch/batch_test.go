package batch_test

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/snag/snag/docs/examples/batch"
	"github.com/snag/snag/props"
)

func TestBatch(t *testing.T) { props.Check(t, batch.Target, props.Cases(1000)) }

func TestPins(t *testing.T) { props.Replay(t, batch.Target, "../../../regressions") }

func FuzzBatch(f *testing.F) { props.Fuzz(f, batch.Target) }

func TestBatchWithRapid(t *testing.T) {
	scenarios, holds := props.Rapid(batch.Target.Capabilities), props.Property(batch.Target)
	rapid.Check(t, func(t *rapid.T) {
		if err := holds(scenarios.Draw(t, "scenario")); err != nil {
			t.Fatal(err)
		}
	})
}
