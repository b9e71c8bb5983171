package regressions

import (
	"testing"

	"github.com/snag/snag/props"
)

func TestScenarios(t *testing.T) { props.Replay(t, props.Reference(), ".") }
