//go:build tools

package ci_test

import (
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"
)

// Both ways of installing must leave commands that need nothing of the clone.
func TestInstalledCommandsOutliveTheClone(t *testing.T) {
	const script = `
		git clone -q "file://$(git rev-parse --show-toplevel)" "$WORK/clone"
		cd "$WORK/clone"
		GOBIN=$WORK/installed go install ./cmd/...
		# With the machine's own settings, the standard library is not compiled again.
		CGO_ENABLED=$(go env CGO_ENABLED) TRIMPATH=false DIST=$WORK/dist VERSION=v9.9.9 ci/dist "$(go env GOOS)/$(go env GOARCH)"
		commit=$(git rev-parse --short=12 HEAD) tag=$(git tag --points-at HEAD)
		cd "$WORK/dist" && shasum -c SHA256SUMS && mkdir ../unpacked && tar -xzf ./*.tar.gz -C ../unpacked --strip-components=1
		rm -rf "$WORK/clone"

		mkdir "$WORK/elsewhere" && cd "$WORK/elsewhere" && go mod init example.com/m
		printf 'package m\nimport ("testing"; "time")\nfunc TestOpen(t *testing.T) { if time.Now().UTC().Hour() == 23 { t.Fail() } }\n' > m_test.go
		for way in installed unpacked; do
			version=${tag:-$commit}
			[ $way = installed ] || version=v9.9.9
			for command in flakehunt snag; do "../$way/$command" -version | grep -F "$version"; done
			"../$way/snag" check -cases 20 -seed 1
			("../$way/flakehunt" -count=20 -vary clock -seed 1 || [ $? = 1 ]) | grep -E 'cause +clock'
		done`
	cmd := exec.Command("bash", "-euxo", "pipefail", "-c", script)
	cmd.Env = append(os.Environ(), "WORK="+t.TempDir(), "GOFLAGS=-buildvcs=true") // a machine's own flags may leave the commit out
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", out)
}
