//go:build hadoop

package hadoop

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/snag/snag/core/capacity"
	"github.com/snag/snag/core/cluster"
	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/internal/sched/queuetree"
	"github.com/snag/snag/internal/textfile"
	"github.com/snag/snag/props/internal/targets/hadoop/xmlconf"
)

var (
	configurationCount = flag.Int("configurations", 400, "how many generated configurations to read")
	ownConfigurations  = flag.String("configuration-dirs", "", "a pattern of configuration directories to read instead")
)

var wholeCluster = resource.Vector{Memory: 1280 << 10, Vcores: 320}

// A hadoopReading is a line from testdata/ReadConfiguration.java.
type hadoopReading struct {
	Refused                      string
	Smallest, Largest, Increment resource.Vector
	Queues                       map[string]hadoopQueue
}

type hadoopQueue struct {
	Min, Max                                               resource.Vector
	Leaf, Protected, Stopped                               bool
	Policy                                                 string
	UserLimit, UserLimitFactor, AMShare, Weight, Threshold float64
	MaxApps, MinTimeout, FairTimeout                       int64
}

func TestConfigurationsAreReadAsHadoopReadsThem(t *testing.T) {
	t.Parallel()
	dirs := configurationDirs(t)
	refused := 0
	for i, want := range readWithHadoop(t, dirs) {
		t.Run(filepath.Base(dirs[i]), func(t *testing.T) { compareReadings(t, dirs[i], want) })
		if want.Refused != "" {
			refused++
		}
	}
	t.Logf("Hadoop refused %d of %d configurations", refused, len(dirs))
	if *ownConfigurations == "" {
		assert.InDelta(t, 0.5, float64(refused)/float64(len(dirs)), 0.3, "the fraction refused; both outcomes must be common")
	}
}

func configurationDirs(t *testing.T) (dirs []string) {
	if *ownConfigurations != "" {
		dirs, err := filepath.Glob(*ownConfigurations)
		require.NoError(t, err)
		require.NotEmpty(t, dirs)
		return dirs
	}
	top := t.TempDir()
	for seed := range *configurationCount {
		dir := filepath.Join(top, strconv.Itoa(seed))
		require.NoError(t, os.Mkdir(dir, 0o700))
		for name, text := range drawConfiguration(uint64(seed)) {
			require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
		}
		dirs = append(dirs, dir)
	}
	return dirs
}

func readWithHadoop(t *testing.T, dirs []string) (readings []hadoopReading) {
	classes := t.TempDir()
	compile(t, Versions[0], classes, "", filepath.Join("testdata", "ReadConfiguration.java"))
	java, err := jdkTool("java")
	require.NoError(t, err)
	args := []string{
		quickCompiler, "-XX:+UseSerialGC", "-cp", classpathOf(t, Versions[0], classes), "snag.ReadConfiguration",
		fmt.Sprint(wholeCluster.Memory), fmt.Sprint(wholeCluster.Vcores),
	}
	var stderr bytes.Buffer
	command := exec.CommandContext(t.Context(), java, append(args, dirs...)...)
	command.Stderr = &stderr
	output, err := command.Output()
	require.NoError(t, err, "%s", &stderr)
	for line := range bytes.Lines(output) {
		var reading hadoopReading
		require.NoError(t, json.Unmarshal(line, &reading))
		readings = append(readings, reading)
	}
	require.Len(t, readings, len(dirs))
	return readings
}

func compareReadings(t *testing.T, dir string, want hadoopReading) {
	path := filepath.Join(dir, fairFile)
	if !exists(path) {
		path = filepath.Join(dir, capacityFile)
	}
	text, err := textfile.Read(path)
	require.NoError(t, err)
	defer func() {
		if t.Failed() {
			site, _ := os.ReadFile(filepath.Join(dir, siteFile))
			t.Logf("%s\n%s", text, site)
		}
	}()
	got, err := xmlconf.Read(path, text, xmlconf.Options{Cluster: wholeCluster})
	if want.Refused != "" {
		require.Error(t, err, "Hadoop refuses it: %s", want.Refused)
		return
	}
	require.NoError(t, err, "Hadoop accepts it")
	if got.Fair != nil {
		compareFair(t, got, want)
	} else {
		compareCapacity(t, got, want)
	}
}

var oneOfEach = resource.Vector{Memory: 1, Vcores: 1}

func compareCapacity(t *testing.T, got xmlconf.Config, want hadoopReading) {
	config := got.Capacity.Config()
	assert.Equal(t, want.Smallest, config.MinAllocation, "the smallest container")
	assert.Equal(t, want.Largest, config.MaxAllocation, "the largest container")
	scheduler, err := capacity.New(config)
	require.NoError(t, err)
	require.NoError(t, scheduler.Join(1, wholeCluster))
	isExact := !strings.Contains(strings.Join(got.Warnings, "\n"), "approximates these queues")
	guaranteed, most := withinParents(want.Queues)
	var names []string
	for i, state := range scheduler.State().Queues {
		q, leaf, w := config.Queues[i], got.Leaves[state.Name], want.Queues[state.Name]
		if leaf.Placeholder {
			continue
		}
		names = append(names, q.Name)
		// Percentages have four decimals, so each level may be off by a millionth of the cluster.
		const roundingMB = 8
		if isExact {
			assert.InDelta(t, guaranteed[q.Name], state.Guaranteed.Memory, roundingMB, "the guarantee of %s in MB", q.Name)
			assert.InDelta(t, most[q.Name], state.Max.Memory, roundingMB, "the maximum of %s in MB", q.Name)
		}
		if !w.Leaf {
			continue
		}
		assert.InDelta(t, min(w.UserLimit, 100), q.UserLimit, 1e-3, "the user limit of %s", q.Name)
		assert.InDelta(t, w.UserLimitFactor, q.UserLimitFactor, 1e-3, "the user limit factor of %s", q.Name)
		assert.InDelta(t, 100*min(w.AMShare, 1), q.AMLimit, 1e-3, "the AM limit of %s", q.Name)
		assert.Equal(t, w.Policy == "fair", q.FairOrder, "whether %s is fair", q.Name)
		assert.Equal(t, w.Protected, q.Protected || config.Preemption == nil, "whether %s is protected", q.Name)
		assert.Equal(t, w.Stopped, leaf.Stopped, "whether %s is stopped", q.Name)
		const many = 1000 // the reader leaves out higher limits
		apps := int64(many)
		if leaf.AppLimit != nil {
			apps = leaf.AppLimit.Apps
		}
		if !leaf.Labelled && config.Calculator == resource.MemoryOnly {
			assert.InDelta(t, min(w.MaxApps, many), apps, 1, "the most apps in %s, which Hadoop computes in floats", q.Name)
		}
	}
	assert.ElementsMatch(t, slices.Collect(maps.Keys(want.Queues)), names, "A is Hadoop's queues, B the reader's")
}

// withinParents returns Hadoop's memory as far as a queue can have it: within its own maximum and what its parent has.
func withinParents(queues map[string]hadoopQueue) (guaranteed, most map[string]float64) {
	guaranteed, most = map[string]float64{"": float64(wholeCluster.Memory)}, map[string]float64{"": float64(wholeCluster.Memory)}
	names, sums := slices.Sorted(maps.Keys(queues)), map[string]float64{}
	for _, name := range names {
		most[name] = min(float64(queues[name].Max.Memory), most[queuetree.ParentOf(name)])
		guaranteed[name] = min(float64(queues[name].Min.Memory), most[name])
		sums[queuetree.ParentOf(name)] += guaranteed[name]
	}
	for _, name := range names {
		parent := queuetree.ParentOf(name)
		if sums[parent] > 1.0005*guaranteed[parent] {
			guaranteed[name] *= guaranteed[parent] / sums[parent]
		}
	}
	return guaranteed, most
}

func compareFair(t *testing.T, got xmlconf.Config, want hadoopReading) {
	config := got.Fair.Config()
	assert.Equal(t, want.Smallest.Max(oneOfEach), config.MinAllocation, "the smallest container")
	assert.Equal(t, want.Largest.Max(oneOfEach), config.MaxAllocation, "the largest container")
	assert.Equal(t, want.Increment, config.Increment, "the increment")
	if len(want.Queues) == 1 {
		assert.Len(t, config.Queues, 2, "root and one leaf that stands for those made at run time")
		return
	}
	const year = 365 * 24 * 3600 * 1000
	timeout := func(ms int64) int64 {
		if ms > year {
			return -1
		}
		return max(ms, 0)
	}
	var names []string
	for i, q := range config.Queues {
		w := want.Queues[q.Name]
		names = append(names, q.Name)
		most := resource.Vector{Memory: cluster.MaxAmount, Vcores: cluster.MaxAmount}
		if q.Max != nil {
			most = *q.Max
		}
		assert.Equal(t, w.Max.Min(wholeCluster), most.Min(wholeCluster), "the maximum of %s", q.Name)
		assert.Equal(t, w.Min, q.Min, "the minimum of %s", q.Name)
		assert.Equal(t, w.Policy, got.Fair.Queues[i].Policy, "the policy of %s", q.Name)
		assert.Equal(t, w.Protected, q.Protected, "whether %s is protected", q.Name)
		assert.InDelta(t, max(w.Weight, 0), q.Weight, 1e-3, "the weight of %s", q.Name)
		assert.EqualValues(t, max(w.MaxApps, 0), q.MaxApps&math.MaxInt32, "the most apps in %s; none is 2^31-1", q.Name)
		if !w.Leaf {
			continue
		}
		amShare := 100 * max(w.AMShare, 0)
		if w.AMShare == -1 {
			amShare = -1
		}
		assert.InDelta(t, amShare, q.AMShare, 1e-3, "the AM share of %s", q.Name)
		assert.InDelta(t, 100*w.Threshold, q.Threshold, 1e-3, "the threshold of %s", q.Name)
		assert.Equal(t, timeout(w.MinTimeout), q.MinTimeout, "the minimum share's timeout of %s", q.Name)
		assert.Equal(t, timeout(w.FairTimeout), q.FairTimeout, "the fair share's timeout of %s", q.Name)
	}
	assert.ElementsMatch(t, slices.Collect(maps.Keys(want.Queues)), names, "A is Hadoop's queues, B the reader's")
}
