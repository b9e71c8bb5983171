//go:build e2e && unix

package command

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/snag/snag/internal/cli"
)

// lastRelease is the commit that BenchmarkAgainstRelease compares with.
const lastRelease = "43e72967304220cf40f5f5334355a28cce9f9d25"

// concurrentTest is a module with one test, whose workers note the order in which they get a lock. check judges that order.
func concurrentTest(b *testing.B, workers int, check string) string {
	b.Helper()
	dir := b.TempDir()
	require.NoError(b, os.WriteFile(filepath.Join(dir, "go.mod"), []byte("module example.com/m\n\ngo 1.26\n"), 0o644))
	require.NoError(b, os.WriteFile(filepath.Join(dir, "m_test.go"), []byte(`package m

import ("math/rand"; "slices"; "sync"; "testing")

var _, _ = rand.Int, slices.Equal[[]int]

func TestWorkers(t *testing.T) {
	var mu sync.Mutex
	var all sync.WaitGroup
	var order []int
	for i := range `+strconv.Itoa(workers)+` {
		all.Go(func() { mu.Lock(); order = append(order, i); mu.Unlock() })
	}
	all.Wait()
	if `+check+` {
		t.Fatal(order)
	}
}
`), 0o644))
	return dir
}

// BenchmarkRepetitions gives the ratio of runs a second. The hunt's time includes its warm builds, and stress's none.
func BenchmarkRepetitions(b *testing.B) {
	const huntRuns, stressRuns = 100_000, 5000
	dir, tools, cores := concurrentTest(b, 3, "len(order) != 3"), b.TempDir(), strconv.Itoa(runtime.GOMAXPROCS(0))
	binary := filepath.Join(tools, "m.test")
	seconds(b, ".", "go", "build", "-o", tools, "golang.org/x/tools/cmd/stress")
	seconds(b, dir, "go", "test", "-c", "-o", binary)
	seconds(b, dir, "flakehunt", "-vary", "interleave", "-count", "3")
	var stress, hunt float64
	for b.Loop() {
		stress += seconds(b, dir, filepath.Join(tools, "stress"), "-p", cores, "-count", strconv.Itoa(stressRuns), binary)
		hunt += seconds(b, dir, "flakehunt", "-vary", "interleave", "-count", strconv.Itoa(huntRuns))
	}
	b.ReportMetric(huntRuns*float64(b.N)/hunt, "runs/s")
	b.ReportMetric(huntRuns/hunt/(stressRuns/stress), "x-stress")
}

// BenchmarkRareFlakes counts the seeds, of ten, with which a default hunt finds a flake that strikes about one run in 1,000.
func BenchmarkRareFlakes(b *testing.B) {
	for name, dir := range map[string]string{
		"seed":         concurrentTest(b, 2, "rand.Intn(1000) == 0"),
		"interleaving": concurrentTest(b, 6, "slices.Equal(order, []int{3, 1, 4, 0, 5, 2})"),
	} {
		b.Run(name, func(b *testing.B) {
			found := 0
			for b.Loop() {
				for seed := range 10 {
					if finish(b, command(b, dir, "flakehunt", "-count=100", "-seed", strconv.Itoa(seed+1))).Status == cli.Findings {
						found++
					}
				}
			}
			b.ReportMetric(float64(found)/float64(b.N), "found-of-10")
		})
	}
}

// BenchmarkAgainstRelease gives the ratio of the times of a default hunt, warm builds included.
// The real package is FLAKEHUNT_BENCH_DIR, or one of ours.
func BenchmarkAgainstRelease(b *testing.B) {
	source := b.TempDir()
	release := filepath.Join(source, "flakehunt-release")
	seconds(b, "../..", "git", "archive", "-o", filepath.Join(source, "release.tar"), lastRelease)
	seconds(b, source, "tar", "-xf", "release.tar")
	seconds(b, source, "go", "build", "-o", release, "./cmd/flakehunt")
	for name, dir := range map[string]string{
		"concurrent": concurrentTest(b, 3, "len(order) != 3"),
		"real":       cmp.Or(os.Getenv("FLAKEHUNT_BENCH_DIR"), "../../core/timeline"),
	} {
		b.Run(name, func(b *testing.B) {
			hunt := func(program, count string) float64 {
				return seconds(b, dir, program, "-seed", "1", "-count", count, ".")
			}
			hunt(release, "10")
			hunt("flakehunt", "10")
			var then, now float64
			for b.Loop() {
				then += hunt(release, "100")
				now += hunt("flakehunt", "100")
			}
			b.ReportMetric(now/then, "x-release")
		})
	}
}
