//go:build e2e && linux

package main

import (
	"bufio"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// lastRelease is the commit that ci/api compares with too.
const lastRelease = "43e7296"

func build(b *testing.B, module string) string {
	program := filepath.Join(b.TempDir(), "snag")
	output, err := exec.Command("go", "build", "-C", module, "-buildvcs=false", "-o", program, "./cmd/snag").CombinedOutput()
	require.NoError(b, err, "%s", output)
	return program
}

func buildRelease(b *testing.B) string {
	module := b.TempDir()
	output, err := exec.Command("sh", "-c", `git -C ../.. archive "$0" | tar -x -C "$1"`, lastRelease, module).CombinedOutput()
	require.NoError(b, err, "%s", output)
	return build(b, module)
}

// A cost is one process's processor time and peak resident memory.
type cost struct{ seconds, megabytes float64 }

func costOf(b *testing.B, command *exec.Cmd) cost {
	output, err := command.CombinedOutput()
	require.NoError(b, err, "%s", output)
	state := command.ProcessState
	return cost{(state.UserTime() + state.SystemTime()).Seconds(), float64(state.SysUsage().(*syscall.Rusage).Maxrss) * 1024 / 1e6}
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

// writeFile streams the text, since a child's peak memory is never reported as less than this process's.
func writeFile(b *testing.B, write func(io.Writer)) string {
	file, err := os.Create(filepath.Join(b.TempDir(), "scenario.yaml"))
	require.NoError(b, err)
	text := bufio.NewWriter(file)
	write(text)
	require.NoError(b, text.Flush())
	require.NoError(b, file.Close())
	return file.Name()
}

// BenchmarkRunCluster is `snag run` on 100, 1,000 and 5,000 nodes.
func BenchmarkRunCluster(b *testing.B) {
	snag := build(b, "../..")
	for _, world := range []string{"capacity", "fair"} {
		for _, shape := range clusterShapes {
			b.Run(world+"/"+shape.name, func(b *testing.B) {
				run := func(nodes, times int) cost {
					file := writeFile(b, func(w io.Writer) { shape.write(&cluster{w: w, world: world, nodes: nodes}) })
					var seconds, megabytes []float64
					for range times {
						c := costOf(b, exec.Command(snag, "run", file))
						seconds, megabytes = append(seconds, c.seconds), append(megabytes, c.megabytes)
					}
					return cost{median(seconds), median(megabytes)}
				}
				for b.Loop() {
					small, medium, large := run(100, 5), run(1000, 3), run(5000, 1)
					b.ReportMetric(0, "ns/op")
					b.ReportMetric(medium.seconds/small.seconds, "time-1000/100")
					b.ReportMetric(medium.megabytes/small.megabytes, "memory-1000/100")
					b.ReportMetric(medium.seconds, "s-1000")
					b.ReportMetric(large.seconds, "s-5000")
					b.ReportMetric(large.megabytes, "MB-5000")
				}
			})
		}
	}
}

// writeLongPlan writes 550,000 requests by 100 users, nearly all of which are accepted and stay.
func writeLongPlan(w io.Writer) {
	fmt.Fprint(w, "plan:\n  capacity: {memory: 1TB, vcores: 1000}\n  policy: {name: capacity-over-time, instantaneous: 75, average: 25}\nsteps:\n")
	random := rand.New(rand.NewPCG(1, 2))
	for id := range 550_000 {
		from := 1_772_323_200_000 + random.Int64N(10_000_000_000)
		fmt.Fprintf(w, "  - add: {id: %d, user: u%d, intervals: [{from: %d, to: %d, memory: 1024, vcores: 1}]}\n", id+1, random.IntN(100), from, from+1+random.Int64N(3_600_000))
	}
}

// BenchmarkRunLongPlan is `snag run` on a plan of 550,000 steps. It then interrupts that, early and later.
func BenchmarkRunLongPlan(b *testing.B) {
	snag, file := build(b, "../.."), writeFile(b, writeLongPlan)
	info, err := os.Stat(file)
	require.NoError(b, err)
	var course time.Duration
	b.Run("whole", func(b *testing.B) {
		for b.Loop() {
			started := time.Now()
			c := costOf(b, exec.Command(snag, "run", file))
			course = time.Since(started)
			b.ReportMetric(float64(info.Size())/(1<<20), "MiB-file")
			b.ReportMetric(c.seconds, "s")
			b.ReportMetric(c.megabytes, "MB")
		}
	})
	b.Run("interrupted", func(b *testing.B) {
		if course == 0 {
			b.Skip("it needs the length of the whole run")
		}
		var longest time.Duration
		for b.Loop() {
			for _, percent := range []time.Duration{5, 25, 50} {
				longest = max(longest, timeToStop(b, exec.Command(snag, "run", file), course*percent/100))
			}
		}
		b.ReportMetric(longest.Seconds(), "s-to-stop")
		b.ReportMetric(longest.Seconds()/course.Seconds(), "stop/whole")
	})
}

func timeToStop(b *testing.B, command *exec.Cmd, after time.Duration) time.Duration {
	require.NoError(b, command.Start())
	time.Sleep(after)
	require.NoError(b, command.Process.Signal(os.Interrupt))
	interrupted := time.Now()
	require.EqualError(b, command.Wait(), "exit status 130")
	return time.Since(interrupted)
}

// BenchmarkCheckAgainstRelease is `snag check` on one core, in turns with the last release.
func BenchmarkCheckAgainstRelease(b *testing.B) {
	snag, release := build(b, "../.."), buildRelease(b)
	for _, world := range []struct {
		name  string
		cases int
	}{{"plan", 30_000}, {"capacity", 5000}, {"fair", 5000}} {
		b.Run(world.name, func(b *testing.B) {
			rate := func(program string) float64 {
				command := exec.Command(program, "check", "-world", world.name, "-cases", strconv.Itoa(world.cases), "-seed", "bench", "-p", "1")
				command.Env = append(os.Environ(), "GOMAXPROCS=1")
				return float64(world.cases) / costOf(b, command).seconds
			}
			var rates, ratios []float64
			for b.Loop() {
				now := rate(snag)
				rates, ratios = append(rates, now), append(ratios, now/rate(release))
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(median(rates), "cases/s")
			b.ReportMetric(median(ratios), "times-release")
		})
	}
}
