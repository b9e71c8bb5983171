//go:build e2e

package command

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestWhatDiffersBetweenMachinesIsNamed(t *testing.T) {
	t.Setenv("CI", "")
	t.Setenv("NO_COLOR", "")
	r, out := huntIn(t, causesModule, "./machine", "-vet=off", "-count", "60", ampleBudget, "-vary", "rand,map,clock,io,gc,dir,env")
	requireDiagnosed(t, plantedIn(t, causesModule, "./machine"), r, out)
}

func TestThePollutingStatementAndItsStateAreNamed(t *testing.T) {
	r, out := huntIn(t, causesModule, "./shared", "-vet=off", "-count", "20", ampleBudget, "-vary", "order,repeat")
	requireDiagnosed(t, plantedIn(t, causesModule, "./shared"), r, out)
	for _, sentence := range []string{
		"changes the variable handlers of example.com/causes/shared", "changes the variable defaultServeMux of net/http",
		"changes the variable add of example.com/causes/shared", "changes the environment variable SHARED_MODE",
		"changes the working directory", "changes the file $TMPDIR/lock", "leaves a goroutine running",
	} {
		assert.Contains(t, out.Stdout, sentence)
	}
}
