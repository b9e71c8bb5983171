package regressions

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/snag/snag/internal/fault"
	"github.com/snag/snag/internal/props/check"
	"github.com/snag/snag/internal/props/world"
	"github.com/snag/snag/props"
)

func TestScenarios(t *testing.T) { props.Replay(t, props.Reference(), ".") }

// A regression that passed with its bug put back would guard nothing.
func TestScenariosCatchTheFaultsTheyAreNamedAfter(t *testing.T) {
	files, err := check.LoadAll(".")
	require.NoError(t, err)
	var guarded []string
	for _, file := range files {
		f, err := fault.Named(strings.TrimSuffix(file.Path, filepath.Ext(file.Path)))
		if err != nil {
			continue
		}
		guarded = append(guarded, f.Name)
		t.Run(f.Name, func(t *testing.T) {
			judge, err := check.NewJudge(t.Context(), world.Subject{Target: fault.Target(f)}, check.Selection{})
			require.NoError(t, err)
			outcome, err := judge.Examine(file.Scenario)
			require.NoError(t, err)
			assert.True(t, outcome.Failed(), "%s passes with the fault planted", file.Path)
		})
	}
	assert.Subset(t, guarded, []string{"yarn-7548-overflow", "yarn-7548-lost-lap"})
}
