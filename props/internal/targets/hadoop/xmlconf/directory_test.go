package xmlconf

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/snag/snag/core/resource"
)

const ownFile = "capacity-scheduler.xml"

// configuration turns words such as "root.a.capacity=60" into a file. A key that starts with "yarn." gets no prefix, and markup is kept.
func configuration(words string) string {
	text := `<configuration xmlns:xi="http://www.w3.org/2001/XInclude">` + "\n"
	for word := range strings.FieldsSeq(words) {
		key, value, _ := strings.Cut(word, "=")
		switch {
		case strings.HasPrefix(word, "<"):
			text += strings.ReplaceAll(word, "~", " ") + "\n"
			continue
		case !strings.HasPrefix(key, "yarn."):
			key = capacityPrefix + key
		}
		text += fmt.Sprintf("<property><name>%s</name><value>%s</value></property>\n", key, value)
	}
	return text + "</configuration>"
}

type files map[string]string

func readDirectory(t *testing.T, all files, options Options) (Config, error) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, siteFile), []byte(configuration("")), 0o600))
	for name, words := range all {
		path := filepath.Join(dir, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(t, os.WriteFile(path, []byte(configuration(words)), 0o600))
	}
	return Read(filepath.Join(dir, ownFile), []byte(configuration(all[ownFile])), options)
}

func TestCapacitiesBecomePercentages(t *testing.T) {
	const (
		two      = "root.queues=a,b "
		mixed    = "legacy-queue-mode.enabled=false "
		dominant = "resource-calculator=" + calculatorPackage + "DominantResourceCalculator "
	)
	hundredGB := resource.Vector{Memory: 100 << 10, Vcores: 100}
	for _, c := range []struct {
		keys            string
		cluster         resource.Vector
		queues, warning string
	}{
		{keys: two + "root.a.capacity=100", queues: "a 100/100, b 0/100", warning: "Hadoop runs no app in root.b"},
		{keys: two + "root.capacity=1.0w root.a.capacity=3w root.b.capacity=1w", queues: "a 75/100, b 25/100"},
		{keys: "root.queues=a,b,c root.a.capacity=1w root.b.capacity=1w root.c.capacity=1w", queues: "a 33.3334/100, b 33.3333/100, c 33.3333/100"},
		{keys: "root.queues=a,b,c root.a.capacity=33.33 root.b.capacity=33.33 root.c.capacity=33.33", queues: "a 33.33/100, b 33.33/100, c 33.33/100"},
		{keys: two + "root.maximum-capacity=80 root.a.capacity=50 root.b.capacity=50 root.b.maximum-capacity=150", queues: "a 50/80, b 50/100"},
		{keys: mixed + two + "root.a.capacity=[memory=60%,vcores=60%] root.b.capacity=[memory=40%,vcores=40%]", queues: "a 60/100, b 40/100"},
		{
			keys:   two + "root.a.capacity=60 root.b.capacity=40 root.a.maximum-capacity=80 root.a.queues=x,y root.a.x.capacity=80 root.a.y.capacity=20 root.a.x.maximum-capacity=50",
			queues: "a 60/80, a.x 66.6667/50.0001, a.y 20/100, a.unassigned 13.3333/100, b 40/100", warning: "a maximum of 40% of the cluster, below its guarantee of 48%",
		},
		{
			keys:   two + "root.a.capacity=[memory=30Gi,vcores=30] root.b.capacity=[memory=10240,vcores=10] root.b.maximum-capacity=[memory=20Gi,vcores=20]",
			queues: "a 75/100, b 25/50", warning: "taken to be 40,960 MB and 40 vcores",
		},
		{
			keys: two + "root.a.capacity=[memory=30Gi,vcores=30] root.b.capacity=[memory=10Gi,vcores=10] root.b.maximum-capacity=50", cluster: hundredGB,
			queues: "a 30/100, b 10/100, unassigned 60/100", warning: "ignored: the queue's capacity is an amount",
		},
		{
			keys: two + "root.a.capacity=[memory=300Gi,vcores=300] root.b.capacity=[memory=100Gi,vcores=100]", cluster: hundredGB,
			queues: "a 75/100, b 25/100", warning: "Hadoop scales them down",
		},
		{
			keys: mixed + "root.queues=a,b,c root.a.capacity=1w root.b.capacity=25 root.c.capacity=[memory=20Gi,vcores=20]", cluster: hundredGB,
			queues: "a 60/100, b 20/100, c 20/100",
		},
		{
			keys: dominant + two + "root.a.capacity=[memory=90Gi,vcores=90] root.b.capacity=[memory=10Gi,vcores=1] root.b.maximum-capacity=[memory=50Gi,vcores=1]", cluster: hundredGB,
			queues: "a 90/100, b 1/1, unassigned 9/100", warning: "approximates these queues, going by memory: root.b",
		},
	} {
		got, err := readDirectory(t, files{ownFile: c.keys}, Options{Cluster: c.cluster})
		require.NoError(t, err, c.keys)
		var queues []string
		for _, q := range got.Capacity.Queues {
			queues = append(queues, fmt.Sprintf("%s %v/%v", strings.TrimPrefix(q.Name, "root."), q.Capacity, q.Max))
		}
		assert.Equal(t, c.queues, strings.Join(queues, ", "), "capacity/maximum for %s", c.keys)
		assert.Equal(t, c.warning == "", len(got.Warnings) == 0, "whether there is no warning, in %q", got.Warnings)
		assert.Contains(t, strings.Join(got.Warnings, "\n"), c.warning)
	}
}

const oneQueue = "root.queues=a root.a.capacity=100 "

func TestSettingsComeFromTheFilesThatHadoopTakesThemFrom(t *testing.T) {
	t.Setenv("SNAG_SIZE", "4096")
	t.Setenv("SNAG_EMPTY", "")
	const (
		largest = "yarn.scheduler.maximum-allocation-mb="
		fourGB  = "max_allocation: {memory: 4096, vcores: 4}, "
		balance = monitorPrefix + "enable=true " + preemptionPrefix + "preemption-to-balance-queue-after-satisfied.enabled=true"
	)
	for _, c := range []struct {
		files           files
		effect, warning string
	}{
		{files{ownFile: largest + "4096"}, "", "ignored here"},
		{files{siteFile: largest + "2048", resourceTypesFile: "yarn.resource-types.memory-mb.maximum-allocation=4096"}, fourGB, ""},
		{files{siteFile: largest + "0x1000"}, fourGB, ""},
		{files{siteFile: largest + "${env.SNAG_SIZE}"}, fourGB, ""},
		{files{siteFile: largest + "${env.SNAG_SIZE-1}"}, fourGB, ""},
		{files{siteFile: largest + "${env.SNAG_NEVER_SET-4096}"}, fourGB, ""},
		{files{siteFile: largest + "${env.SNAG_EMPTY:-4096}"}, fourGB, ""},
		{files{siteFile: largest + "4096${env.SNAG_EMPTY-1}"}, fourGB, ""},
		{files{siteFile: "<property><name>yarn.acl.enable</name><value>true</value><discription/></property><property/>"}, "", ""},
		{files{siteFile: "yarn.schedular.maximum-allocation-mb=4096"}, "", "the nearest that it knows is yarn.scheduler.maximum-allocation-mb"},
		{files{siteFile: "<xi:include~href='parts/a.xml'/>", "parts/a.xml": "<xi:include~href='b.xml'/>", "parts/b.xml": largest + "4096"}, fourGB, ""},
		{files{siteFile: "<xi:include~href='none.xml'><xi:fallback> " + largest + "4096 </xi:fallback></xi:include>"}, fourGB, ""},
		{files{siteFile: "<xi:include~href='a.xml'><xi:fallback> " + largest + "4096 </xi:fallback></xi:include>", "a.xml": ""}, "", ""},
		{files{ownFile: "<xi:include~href='a.xml'/>", "a.xml": "reservations-continue-look-all-nodes=false"}, "continue_looking: false, ", ""},
		{files{siteFile: balance}, "preemption: {balance: true}, ", "Hadoop waits 300 s before a kill"},
	} {
		c.files[ownFile] = oneQueue + c.files[ownFile]
		got, err := readDirectory(t, c.files, Options{})
		require.NoError(t, err, c.files)
		assertRead(t, got, "capacity: {"+c.effect+"queues: [{name: root.a}]}", c.warning, fmt.Sprint(c.files))
	}
}

func TestBadDirectoriesAreRefused(t *testing.T) {
	twice := func(name string) string { return strings.Repeat("<xi:include~href='"+name+"'/>", 40) }
	for want, all := range map[string]files{
		"yarn-site.xml:2: include: open":   {siteFile: "<xi:include~href='none.xml'/>"},
		"a.xml includes itself":            {siteFile: "<xi:include~href='a.xml'/>", "a.xml": "<xi:include~href='./a.xml'/>"},
		"limit of 1000 included files":     {siteFile: twice("a.xml"), "a.xml": twice("b.xml"), "b.xml": ""},
		"is not a local file":              {siteFile: "<xi:include~href='hdfs:///conf/a.xml'/>"},
		"resource-calculator must be":      {resourceTypesFile: "yarn.resource-types=yarn.io/gpu"},
		"${env.SNAG_NEVER_SET} has no":     {siteFile: "yarn.scheduler.minimum-allocation-mb=${env.SNAG_NEVER_SET}"},
		"16384 MB, is above the maximum":   {siteFile: "yarn.scheduler.minimum-allocation-mb=16384"},
		"vcores: got 0; expected at least": {siteFile: "yarn.scheduler.minimum-allocation-vcores=0"},
	} {
		all[ownFile] = oneQueue
		_, err := readDirectory(t, all, Options{})
		assert.ErrorContains(t, err, want)
	}
}

func TestLimitsOnAppsAreKeptBesideTheSetup(t *testing.T) {
	got, err := readDirectory(t, files{ownFile: `maximum-applications=100 root.queues=a,b,c,d root.a.capacity=90 root.b.capacity=10 root.b.state=stopped
		root.a.queues=x root.a.x.capacity=100 root.a.max-parallel-apps=3 root.d.accessible-node-labels.gpu.capacity=100`}, Options{})
	require.NoError(t, err)
	const derived = "maximum-applications times its share of the cluster"
	assert.Equal(t, map[string]Leaf{
		"root.a.x": {AppLimit: &AppLimit{3, "max-parallel-apps"}},
		"root.b":   {Stopped: true, AppLimit: &AppLimit{10, derived}},
		"root.c":   {AppLimit: &AppLimit{0, derived}},
		"root.d":   {Labelled: true},
	}, got.Leaves)
}
