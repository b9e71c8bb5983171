package xmlconf

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/snag/snag/props/scenario"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var setups = map[string]string{
	"capacity": `
capacity:
  calculator: dominant
  max_allocation: {memory: 8192, vcores: 8}
  max_assignments: -1
  preemption: {per_round: 25}
  queues:
    - {name: root.prod, capacity: 70}
    - {name: root.prod.etl, capacity: 66.7, user_limit_factor: 2, am_limit: 25, protected: true}
    - {name: root.prod.reports, capacity: 33.3, am_limit: 25, ordering: fair}
    - {name: root.adhoc, capacity: 30, max: 60, user_limit: 25, user_limit_factor: 3, am_limit: 25}
`,
	"fair": `
fair:
  increment: {memory: 512, vcores: 1}
  assign_multiple: true
  preemption: {wait: 5s}
  queues:
    - {name: root, policy: drf}
    - {name: root.prod, policy: drf, weight: 2.5}
    - {name: root.prod.etl, policy: drf, min: {memory: 4096, vcores: 4}, am_share: -1, min_timeout: 10s, fair_timeout: 30s, threshold: 80, protected: true}
    - {name: root.prod.reports, policy: fifo, max_apps: 2, am_share: -1, min_timeout: 10s, fair_timeout: 30s, threshold: 80}
    - {name: root.adhoc, policy: drf, max: {memory: 20480, vcores: 16}, am_share: 30, fair_timeout: 30s}
`,
}

// edited applies changes written "old=>new", separated by "|".
func edited(t *testing.T, text, edits string) string {
	for edit := range strings.SplitSeq(edits, "|") {
		old, replacement, _ := strings.Cut(edit, "=>")
		require.Contains(t, text, old)
		text = strings.Replace(text, old, replacement, 1)
	}
	return text
}

func read(t *testing.T, world, edits string) (setup scenario.Setup, warnings []string, err error) {
	path := filepath.Join("testdata", world, world+"-scheduler.xml")
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	setup, err = Read(path, []byte(edited(t, string(text), edits)), func(warning string) { warnings = append(warnings, warning) })
	return setup, warnings, err
}

// adding is the edit that appends a property to capacity-scheduler.xml, on its last line.
func adding(key, value string) string {
	return "</configuration>=><property><name>" + capacityPrefix + key + "</name><value>" + value + "</value></property></configuration>"
}

func TestFilesAsOperatorsWriteThem(t *testing.T) {
	for _, c := range []struct{ world, edits, effect, warning string }{
		{"capacity", "", "", ""},
		{"capacity", ">70<=>>\r\n 70.0f <|>fair<=>> FAIR<|>true<=>>True<|UTF-8=>ISO-8859-1|>60<=>><![CDATA[60%]]><!-- was 50 --><", "", ""},
		{"capacity", ">70<=>>7w<|>30<=>>3W<", "", ""},
		{"capacity", ">60<=>>${most}<|</configuration>=><property name='most' value='60'/></configuration>", "", ""},
		{"capacity", ">60<=>>-1<", ", max: 60=>", ""},
		{"capacity", ">60<=>><", ", max: 60=>", ""},
		{"capacity", adding("per-node-heartbeat.multiple-assignments-enabled", "false"), "max_assignments: -1=>max_assignments: 1", ""},
		{"capacity", adding("root.adhoc.maximum-capacity", "50"), "max: 60=>max: 50", ":79: yarn.scheduler.capacity.root.adhoc.maximum-capacity: also set on line 65"},
		{"capacity", ">60</value>=>>60</value><final>true</final>|" + adding("root.adhoc.maximum-capacity", "50"), "", "is final"},
		{"capacity", ">70<=>>[memory=7Gi,vcores=7]<|>30<=>>[memory=3072, vcores=3]<", "", "absolute capacities are not modelled"},
		{"capacity", adding("root.adhoc.priority", "5"), "", ":79: yarn.scheduler.capacity.root.adhoc.priority: not modelled"},
		{"capacity", adding("root.adhoc.maximum-applications", "2"), "", "not modelled"},
		{"capacity", adding("root.adhoc.Maximum-Capacity", "50"), "", "not a key of Hadoop's"},
		{"capacity", adding("root.old.capacity", "5"), "", "do not list root.old"},
		{"capacity", "RUNNING=>STOPPED", "", "root.adhoc.state: not modelled"},
		{"capacity", "</configuration>=><xi:include href='more.xml'/></configuration>", "", "included files are not read"},
		{"fair", "", "", ""},
		{"fair", "4096 mb, 4 vcores=>\n4\u00a0VCores,4096.0MB |>drf<=>>DRF<|vcores=16, memory-mb=20480=>20480mb 16vcores", "", ""},
		{"fair", `<queue name="prod">=><queue name="root"><pool name=" prod ">|</queue>` + "\n  <queue name=\"adhoc\">=></pool><queue name=\"adhoc\">|<queuePlacementPolicy>=></queue><queuePlacementPolicy>", "", ""},
		{"fair", ">10<=>>9223372036854775807<", "min_timeout: 10s, =>|min_timeout: 10s, =>", ""},
		{"fair", "vcores=16, memory-mb=20480=>50%", "max: {memory: 20480, vcores: 16}, =>", ":21: maxResources: percentages of the cluster are not modelled"},
		{"fair", "<weight>2.5</weight>=><Weight>2.5</Weight>", ", weight: 2.5=>", ":7: Weight: not modelled"},
		{"fair", `name="adhoc"=>name="adhoc" weight="5"`, "", "the attribute weight is not read"},
		{"capacity", "</configuration>=><property name='yarn.resourcemanager.scheduler.class' value='a.FairScheduler'/></configuration>", "", "may not read capacity-scheduler.xml"},
		{"fair", "</allocations>=><user name='u'><maxRunningApps>1</maxRunningApps></user></allocations>", "", "user: not modelled"},
	} {
		got, warnings, err := read(t, c.world, c.edits)
		require.NoError(t, err, c.edits)
		want, err := scenario.Parse("want", strings.NewReader(edited(t, setups[c.world], c.effect)))
		require.NoError(t, err)
		assert.Equal(t, want.Setup, got, c.edits)
		if c.warning == "" {
			assert.Empty(t, warnings, c.edits)
		} else {
			assert.Contains(t, strings.Join(warnings, "\n"), c.warning)
		}
	}
}

func TestAWrongValueNamesItsKeyAndLine(t *testing.T) {
	for _, c := range []struct{ world, edits, want string }{
		{"capacity", ">66.7<=>>66,7<", `capacity-scheduler.xml:37: yarn.scheduler.capacity.root.prod.etl.capacity: got "66,7"; expected a number from 0 to 100`},
		{"capacity", ">66.7<=>>NaN<", ":37:"},
		{"capacity", ">70<=>>60<", ":21: yarn.scheduler.capacity.root.queues: the capacity keys of these queues total 90, not 100: root.prod 60 (line 25), root.adhoc 30 (line 61)"},
		{"capacity", ">60<=>>20<", ":65: yarn.scheduler.capacity.root.adhoc.maximum-capacity: queue root.adhoc would have a maximum of 20% of the cluster, below its guarantee of 30%"},
		{"capacity", ">0.25<=>>25<", `:13: yarn.scheduler.capacity.maximum-am-resource-percent: got "25"; expected a number from 0 to 1`},
		{"capacity", ">true<=>>yes<", "expected true or false"},
		{"capacity", "etl,reports=>etl,reports,new", "root.prod.new.capacity is not set"},
		{"capacity", "etl,reports=>etl reports", "separate names with commas"},
		{"capacity", ">70<=>>7w<", "mixed forms"},
		{"capacity", ">60<=>>${most}<", "${most} names no property"},
		{"capacity", ">60<=>>${a}<|</configuration>=><property name='a' value='${a}${a}'/></configuration>", "nest more than 20 deep"},
		{"capacity", "DominantR=>Dominnt", ":5: yarn.scheduler.capacity.resource-calculator"},
		{"capacity", "root.queues=>root.queue", "root.queues is not set"},
		{"capacity", "</value>=></valeu>", ":5: not well-formed XML"},
		{"capacity", "</configuration>=></configuration><property/>", "comes after the end"},
		{"capacity", "</configuration>=>" + strings.Repeat("<configuration>", 100), "nested past the limit of 64"},
		{"fair", "4096 mb, 4 vcores=>4 gb, 4 vcores", `fair-scheduler.xml:11: minResources: got "4 gb, 4 vcores"`},
		{"fair", "4096 mb, 4 vcores=>4096 mb", ":11: minResources"},
		{"fair", "4096 mb=>4,096 mb", ":11: minResources"},
		{"fair", "<aclSubmitApps>etl</aclSubmitApps>=><maxResources>8192 mb, 0 vcores</maxResources>", ":13: maxResources: queue root.prod.etl has a maximum below its minResources in vcores"},
		{"fair", ">10<=>>10s<", ":8: minSharePreemptionTimeout"},
		{"fair", ">2.5<=>><", ":7: weight"},
		{"fair", ">drf<=>>fair<|>fifo<=>>drf<", ":15: queue: queue root.prod.reports: drf cannot sit under fair"},
		{"fair", `"reports"=>"etl"`, "also declared on line 10"},
		{"fair", `name="adhoc"=>`, ":20: queue: expected a name"},
	} {
		_, _, err := read(t, c.world, c.edits)
		assert.ErrorContains(t, err, c.want, c.edits)
	}
}

func TestWithoutTheSiteFilePreemptionIsOffAndWeSaySo(t *testing.T) {
	var warnings []string
	setup, err := Read(filepath.Join(t.TempDir(), "fair-scheduler.xml"), []byte("<allocations/>"), func(w string) { warnings = append(warnings, w) })
	require.NoError(t, err)
	assert.Equal(t, "root.default", setup.Fair.Queues[1].Name)
	assert.Nil(t, setup.Fair.Preemption)
	require.Len(t, warnings, 1)
	assert.Contains(t, warnings[0], "no yarn-site.xml beside it")
}
