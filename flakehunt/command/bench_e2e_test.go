//go:build e2e && unix

package command

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// generated is a module of packages that each have that many tests with one body.
func generated(b *testing.B, packages, tests int, body string) string {
	b.Helper()
	dir := b.TempDir()
	require.NoError(b, os.WriteFile(filepath.Join(dir, "go.mod"), []byte("module example.com/m\n\ngo 1.26\n"), 0o644))
	text := "package p\n\nimport (\"os\"; \"testing\"; \"time\")\n\nvar _, _ = os.Stdout, time.Second\n"
	for test := range tests {
		text += fmt.Sprintf("\nfunc TestNumber%d(t *testing.T) { %s }\n", test, body)
	}
	for pkg := range packages {
		path := filepath.Join(dir, "p"+strconv.Itoa(pkg))
		require.NoError(b, os.Mkdir(path, 0o755))
		require.NoError(b, os.WriteFile(filepath.Join(path, "p_test.go"), []byte(text), 0o644))
	}
	return dir
}

// timed runs a command that must succeed, and returns its seconds and its own peak memory in MiB.
func timed(b *testing.B, dir string, line ...string) (seconds, mib float64) {
	b.Helper()
	cmd := command(b, dir, line[0], line[1:]...)
	var out strings.Builder
	cmd.Stdout, cmd.Stderr = &out, &out
	began := time.Now()
	require.NoError(b, cmd.Start())
	ended := make(chan error)
	go func() { ended <- cmd.Wait() }()
	for {
		// The usage that wait reports includes the compiler's, so the process itself is looked at (on Linux).
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid))
		if _, peak, found := strings.Cut(string(status), "VmHWM:"); found {
			kib, _ := strconv.ParseFloat(strings.Fields(peak)[0], 64)
			mib = kib / 1024
		}
		select {
		case err := <-ended:
			require.NoError(b, err, out.String())
			return time.Since(began).Seconds(), mib
		case <-time.After(50 * time.Millisecond):
		}
	}
}

func seconds(b *testing.B, dir string, line ...string) float64 {
	b.Helper()
	took, _ := timed(b, dir, line...)
	return took
}

// looped is the time of one run when every core runs the command in a loop.
func looped(b *testing.B, dir string, line ...string) float64 {
	b.Helper()
	const each = 5
	began := time.Now()
	var loops sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		loops.Go(func() {
			for range each {
				if out, err := command(b, dir, line[0], line[1:]...).CombinedOutput(); err != nil {
					b.Errorf("%v: %s", err, out)
				}
			}
		})
	}
	loops.Wait()
	return time.Since(began).Seconds() / float64(each*runtime.GOMAXPROCS(0))
}

// BenchmarkAgainstPeers gives ratios of runs per second, builds included and warm.
// The real package is FLAKEHUNT_BENCH_DIR, or one of ours.
func BenchmarkAgainstPeers(b *testing.B) {
	tools, cores := b.TempDir(), strconv.Itoa(runtime.GOMAXPROCS(0))
	seconds(b, ".", "go", "build", "-o", tools, "golang.org/x/tools/cmd/stress")
	seconds(b, ".", "env", "GOBIN="+tools, "go", "install", "gotest.tools/gotestsum@v1.13.0")
	for _, pkg := range []struct {
		name, dir string
		runs      int
	}{
		{"tiny", filepath.Join(generated(b, 1, 3, ""), "p0"), 5000},
		{"real", cmp.Or(os.Getenv("FLAKEHUNT_BENCH_DIR"), "../../core/timeline"), 100},
	} {
		b.Run(pkg.name, func(b *testing.B) {
			count, varied := strconv.Itoa(pkg.runs), "rand,map,select,clock,tz,order,repeat,schedule,cpu"
			hunt := func(vary, count string) float64 {
				return seconds(b, pkg.dir, "flakehunt", "-p", cores, "-seed", "1", "-vary", vary, "-count", count, ".")
			}
			hunt(varied, "2")
			var build, stress, plain, all, start, loop, gotestsum float64
			for b.Loop() {
				binary := filepath.Join(b.TempDir(), "p.test")
				build += seconds(b, pkg.dir, "go", "test", "-c", "-o", binary)
				stress += seconds(b, pkg.dir, filepath.Join(tools, "stress"), "-p", cores, "-count", count, binary)
				plain += hunt("none", count)
				all += hunt(varied, count)
				start += hunt(varied, "1")
				loop += looped(b, pkg.dir, "go", "test", "-count=1", ".")
				gotestsum += looped(b, pkg.dir, filepath.Join(tools, "gotestsum"), "--", "-count=1", ".")
			}
			n, runs := float64(b.N), float64(pkg.runs)
			b.ReportMetric(runs*n/plain, "runs/s")
			b.ReportMetric((build+stress)/plain, "x-stress")
			b.ReportMetric(loop*runs/plain, "x-go-test-loop")
			b.ReportMetric(gotestsum*runs/plain, "x-gotestsum")
			b.ReportMetric(all/plain, "all-sources/none")
			b.ReportMetric((start-build)/n, "s-start-beyond-build")
		})
	}
}

func BenchmarkScale(b *testing.B) {
	b.Run("200 packages", func(b *testing.B) {
		dir := generated(b, 200, 100, "")
		for b.Loop() {
			_, mib := timed(b, dir, "flakehunt", "-vary", "order,map", "-json", filepath.Join(b.TempDir(), "report.json"))
			b.ReportMetric(mib, "MiB")
		}
	})
	b.Run("1 GiB printed", func(b *testing.B) {
		dir := generated(b, 1, 1, `line := []byte(time.Hour.String() + string(make([]byte, 1017)) + "\n"); for range 1 << 20 { os.Stdout.Write(line) }`)
		for b.Loop() {
			_, mib := timed(b, dir, "flakehunt", "-count", "2")
			b.ReportMetric(mib, "MiB")
		}
	})
	b.Run("ten times the runs", func(b *testing.B) {
		dir := generated(b, 1, 3, "")
		for b.Loop() {
			b.ReportMetric(seconds(b, dir, "flakehunt", "-vary", "none", "-count", "10000")/seconds(b, dir, "flakehunt", "-vary", "none", "-count", "1000"), "x-time")
		}
	})
	b.Run("sleeping", func(b *testing.B) {
		dir := generated(b, 1, 1, "time.Sleep(200 * time.Millisecond)")
		for b.Loop() {
			onePerCore := seconds(b, dir, "flakehunt", "-vary", "none", "-p", strconv.Itoa(runtime.GOMAXPROCS(0)))
			b.ReportMetric(onePerCore/seconds(b, dir, "flakehunt", "-vary", "none"), "x-one-per-core")
		}
	})
}
