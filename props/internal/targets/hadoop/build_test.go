package hadoop

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
)

func TestConcurrentFirstUsesBuildOnce(t *testing.T) {
	b := builder{version: "1.0.0", cache: t.TempDir()}
	var builds atomic.Int32
	var users errgroup.Group
	for range 4 {
		users.Go(func() error {
			dir, err := b.cached("jars", "adapter/pom.xml", func(dir string) error {
				builds.Add(1)
				return os.Mkdir(filepath.Join(dir, "lib"), 0o777)
			})
			if err == nil {
				_, err = os.Stat(filepath.Join(dir, "lib"))
			}
			return err
		})
	}
	require.NoError(t, users.Wait())
	require.EqualValues(t, 1, builds.Load(), "builds for four users")
}

func TestAFailedBuildIsTriedAgain(t *testing.T) {
	b := builder{version: "1.0.0", cache: t.TempDir()}
	offline := errors.New("offline")
	for range 2 {
		_, err := b.cached("jars", "adapter/pom.xml", func(string) error { return offline })
		require.ErrorIs(t, err, offline)
	}
}

func TestMissingToolsSayWhatToInstall(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	t.Setenv("JAVA_HOME", "")
	_, err := Connect(t.Context(), Options{Progress: io.Discard})
	require.ErrorContains(t, err, "java is not on PATH; install JDK 17")

	t.Setenv("JAVA_HOME", t.TempDir())
	_, err = Connect(t.Context(), Options{Progress: io.Discard})
	require.ErrorContains(t, err, "java is not under JAVA_HOME")

	_, err = builder{Versions[0], t.TempDir(), io.Discard}.build(t.Context())
	require.ErrorContains(t, err, "install Maven")
}

func TestBadOptionsAreRefusedBeforeAnyBuild(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	for want, options := range map[string]Options{
		`"3.5" is not a Hadoop version`:      {Version: "3.5"},
		`"../3.5.0" is not a Hadoop version`: {Version: "../3.5.0"},
		"no-such-classes":                    {Classpath: t.TempDir() + string(os.PathListSeparator) + "no-such-classes"},
	} {
		_, err := Connect(t.Context(), options)
		require.ErrorContains(t, err, want)
	}
}
