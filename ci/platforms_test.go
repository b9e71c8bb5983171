//go:build e2e

package ci_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/packages"
)

// Type-checking from source takes seconds, where compiling each platform's standard library takes minutes.
func TestTheCommandsTypeCheckOnOtherPlatforms(t *testing.T) {
	for _, platform := range []string{"darwin", "windows"} {
		commands, err := packages.Load(&packages.Config{
			Mode: packages.LoadAllSyntax,
			Env:  append(os.Environ(), "GOOS="+platform, "CGO_ENABLED=0"),
		}, "../cmd/...")
		require.NoError(t, err)
		require.Len(t, commands, 2, "flakehunt and snag")
		for pkg := range packages.Postorder(commands) {
			assert.Empty(t, pkg.Errors, "%s on %s", pkg.PkgPath, platform)
		}
	}
}
