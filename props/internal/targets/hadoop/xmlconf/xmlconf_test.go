package xmlconf

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/snag/snag/props/scenario"
)

// setups are what the files in testdata say.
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

func readEdited(t *testing.T, world, edits string) (Config, error) {
	path := filepath.Join("testdata", world, world+"-scheduler.xml")
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return Read(path, []byte(edited(t, string(text), edits)), Options{})
}

// adding is the edit that appends a property to capacity-scheduler.xml, on its last line.
func adding(key, value string) string {
	return "</configuration>=><property><name>" + capacityPrefix + key + "</name><value>" + value + "</value></property></configuration>"
}

func assertRead(t *testing.T, got Config, setup, warning, name string) {
	t.Helper()
	want, err := scenario.Parse("want", strings.NewReader(setup))
	require.NoError(t, err, name)
	assert.Equal(t, want.Setup, got.Setup, name)
	if warning == "" {
		assert.Empty(t, got.Warnings, name)
	} else {
		assert.Contains(t, strings.Join(got.Warnings, "\n"), warning, name)
	}
}

func TestFilesAsOperatorsWriteThem(t *testing.T) {
	const reports = "    - {name: root.prod.reports, policy: fifo, max_apps: 2, am_share: -1, min_timeout: 10s, fair_timeout: 30s, threshold: 80}\n"
	for _, c := range []struct{ world, edits, effect, warning string }{
		{"capacity", "", "", ""},
		{"capacity", ">70<=>>\r\n 70.0f <|>fair<=>> fair\n<|>true<=>>True<|>60<=>><![CDATA[60]]><!-- was 50 --><", "", ""},
		{"capacity", "UTF-8=>ISO-8859-1|>etl<=>>andr\xe9<", "", ""},
		{"capacity", "<configuration>=><!DOCTYPE configuration [<!ENTITY most '60'>]><configuration>|>60<=>>&most;<", "", ""},
		{"capacity", ">70<=>>7w<|>30<=>>3w<", "", ""},
		{"capacity", ">60<=>>${most}<|</configuration>=><property name='most' value='60'/></configuration>", "", ""},
		{"capacity", ">60<=>>-1<", ", max: 60=>", ""},
		{"capacity", ">60<=>><", ", max: 60=>", ""},
		{"capacity", ">true<=>>yes<", ", protected: true=>", `"yes" is neither true nor false, so Hadoop uses false`},
		{"capacity", ">0.25<=>>25<", "am_limit: 25=>am_limit: 100|am_limit: 25=>am_limit: 100|am_limit: 25=>am_limit: 100", "25 is outside the range from 0 to 1"},
		{"capacity", adding("per-node-heartbeat.multiple-assignments-enabled", "false"), "max_assignments: -1=>max_assignments: 1", ""},
		{"capacity", adding("root.adhoc.maximum-capacity", "50"), "max: 60=>max: 50", ":79: yarn.scheduler.capacity.root.adhoc.maximum-capacity: also set on line 65"},
		{"capacity", ">60</value>=>>60</value><final>true</final>|" + adding("root.adhoc.maximum-capacity", "50"), "", "is final"},
		{"capacity", "<value>60</value>=><valeu>60</valeu>", ", max: 60=>", ":65: valeu: expected <name> and <value>"},
		{"capacity", adding("root.adhoc.priority", "5") + "|" + adding("root.prod.priority", "1") + "|" + adding("node-locality-delay", "40"), "",
			"as if these were not set: priority, node-locality-delay"},
		{"capacity", adding("root.adhoc.priority", "0"), "", ""},
		{"capacity", adding("root.adhoc.maximum-applications", "2"), "", "were not set: maximum-applications"},
		{"capacity", adding("root.adhoc.Maximum-Capacity", "50"), "", "nearest that it knows is yarn.scheduler.capacity.root.adhoc.maximum-capacity"},
		{"capacity", adding("root.prod.etl.disable-preemption", "true"), "", "is yarn.scheduler.capacity.root.prod.etl.disable_preemption"},
		{"capacity", adding("adhoc.user-limit-factor", "5"), "", "is yarn.scheduler.capacity.root.adhoc.user-limit-factor"},
		{"capacity", adding("root.resource-calculator", "x"), "", "is yarn.scheduler.capacity.resource-calculator"},
		{"capacity", adding("maximum-aplications", "5"), "", "is yarn.scheduler.capacity.maximum-applications"},
		{"capacity", adding("root.old.capacity", "5"), "", "root.queues does not list old"},
		{"capacity", adding("root.prod.user-limit-factor", "5"), "", "children do not inherit it"},
		{"capacity", "RUNNING=>STOPPED", "", "were not set: state"},
		{"capacity", "</configuration>=><property name='yarn.resourcemanager.scheduler.class' value='a.FairScheduler'/></configuration>", "", "may not read capacity-scheduler.xml"},

		{"fair", "", "", ""},
		{"fair", "4096 mb, 4 vcores=>\n4 VCores,4096.0MB |>drf<=>>DRF<|vcores=16, memory-mb=20480=>20480mb 16vcores", "", ""},
		{"fair", `<queue name="prod">=><queue name="root"><pool name=" prod ">|</queue>` + "\n  <queue name=\"adhoc\">=></pool><queue name=\"adhoc\">|<queuePlacementPolicy>=></queue><queuePlacementPolicy>", "", ""},
		{"fair", ">10<=>>9223372036854775<", "min_timeout: 10s, =>|min_timeout: 10s, =>", ""},
		{"fair", ">10<=>>9223372036854775807<", "min_timeout: 10s=>min_timeout: 0|min_timeout: 10s=>min_timeout: 0", "as -1000 ms, so it preempts at once"},
		{"fair", ">10<=>>-1<", "min_timeout: 10s=>min_timeout: 0|min_timeout: 10s=>min_timeout: 0", "as -1000 ms, so it preempts at once"},
		{"fair", ">0.3<=>>1.5<", "am_share: 30=>am_share: 100", "is read as 1"},
		{"fair", ">2<=>>-1<", "max_apps: 2=>max_apps: 0", "then runs no app"},
		{"fair", "vcores=16, memory-mb=20480=>50% memory, 25% cpu", "20480=>65536", ":21: maxResources: this depends on the cluster's size, which is taken to be 131,072 MB and 64 vcores"},
		{"fair", "vcores=16, =>", "vcores: 16=>vcores: 0", "allows no vcores at all"},
		{"fair", "4096 mb, 4 vcores=>10%", "min: {memory: 4096, vcores: 4}, =>", "for a maximum only"},
		{"fair", "<aclSubmitApps>etl</aclSubmitApps>=><maxResources>8192 mb, 2 vcores</maxResources>", "vcores: 4}, =>vcores: 4}, max: {memory: 8192, vcores: 4}, ",
			":13: maxResources: root.prod.etl has a maximum below its minResources"},
		{"fair", "<weight>2.5</weight>=><wieght>2.5</wieght>", ", weight: 2.5=>", ":7: wieght: Hadoop does not know this element, and ignores it; the nearest that it knows is weight"},
		{"fair", "<weight>2.5</weight>=><queueMaxAppsDefault>1</queueMaxAppsDefault>", ", weight: 2.5=>", "only directly inside <allocations>"},
		{"fair", `name="adhoc"=>name="adhoc" weight="5"`, "", "ignores the attribute weight"},
		{"fair", `<queuePlacementPolicy>=><queue name="adhoc"><weight>4</weight></queue><queuePlacementPolicy>`, "root.adhoc, =>root.adhoc, weight: 4, ", "merges the two"},
		{"fair", "<maxRunningApps>2</maxRunningApps>=><queue name='daily'/>", reports + "=>", "does not create root.prod.reports"},
		{"fair", "</allocations>=><user name='u'><maxRunningApps>1</maxRunningApps></user></allocations>", "", "were not set: a user's maxRunningApps"},
	} {
		got, err := readEdited(t, c.world, c.edits)
		require.NoError(t, err, c.edits)
		assertRead(t, got, edited(t, setups[c.world], c.effect), c.warning, c.edits)
	}
}

func TestWhatHadoopRefusesIsRefusedWithItsKeyAndLine(t *testing.T) {
	for _, c := range []struct{ world, edits, want string }{
		{"capacity", ">66.7<=>>66,7<", `capacity-scheduler.xml:37: yarn.scheduler.capacity.root.prod.etl.capacity: got "66,7"; expected a number from 0 to 100`},
		{"capacity", ">66.7<=>>NaN<", ":37:"},
		{"capacity", ">70<=>>70%<", "no percent sign"},
		{"capacity", ">60<=>>60%<", "no percent sign"},
		{"capacity", ">70<=>>7W<", `got "7W"`},
		{"capacity", ">70<=>>60<", ":21: yarn.scheduler.capacity.root.queues: the capacity keys of these queues total 90, not 100: root.prod 60 (line 25), root.adhoc 30 (line 61)"},
		{"capacity", ">70<=>>0<|>30<=>>100<", "the capacity of root.prod is 0, so its children's must be 0 too"},
		{"capacity", "etl,reports=>etl reports", "root.prod.etl reports.capacity is not set"},
		{"capacity", ">70<=>>7w<", "mixed forms need"},
		{"capacity", ">70<=>>[memory=70%,vcores=70%]<", "needs legacy-queue-mode.enabled set to false"},
		{"capacity", ">70<=>>[memory=7Gi,vcores=7]<|>30<=>>[memory=3Gi,vcores=3]<", "amounts on one level need amounts on the other"},
		{"capacity", adding("root.adhoc.accessible-node-labels.gpu.capacity", "40"), "accessible-node-labels.gpu.capacity keys of these queues total 40"},
		{"capacity", ">fair<=>>FAIR<", "in lower case"},
		{"capacity", adding("root.ordering-policy", "fair"), "root is a parent"},
		{"capacity", adding("root.state", "STOPPED"), "cannot be RUNNING below"},
		{"capacity", adding("root.adhoc.priority", "high"), `got "high"`},
		{"capacity", adding("root.adhoc.maximum-allocation-mb", "16384"), "above the cluster's yarn.scheduler.maximum-allocation-mb"},
		{"capacity", adding("queue-mappings", "alice:adhoc"), "expected u:USER:QUEUE"},
		{"capacity", ">60<=>>${most}<", "${most} has no value"},
		{"capacity", ">60<=>>${a}<|</configuration>=><property name='a' value='${b}'/><property name='b' value='${a}'/></configuration>", "20 or more substitutions"},
		{"capacity", "DominantR=>Dominnt", ":5: yarn.scheduler.capacity.resource-calculator"},
		{"capacity", "root.queues=>root.queue", "root.queues is not set"},
		{"capacity", "</value>=></valeu>", ":5: not well-formed XML"},
		{"capacity", "<?xml=>\n<?xml", ":2: not well-formed XML: <?xml …?> must be the very first"},
		{"capacity", "</configuration>=></configuration><property/>", "comes after the end"},
		{"capacity", "</configuration>=>" + strings.Repeat("<configuration>", 100), "nested past the limit of 64"},

		{"fair", "4096 mb, 4 vcores=>4 gb, 4 vcores", `fair-scheduler.xml:11: minResources: got "4 gb, 4 vcores"`},
		{"fair", "4096 mb, 4 vcores=>4096 mb", ":11: minResources"},
		{"fair", "4096 mb=>4,096 mb", ":11: minResources"},
		{"fair", "memory-mb=>memory", `"memory" is not memory-mb`},
		{"fair", ">10<=>>10s<", ":8: minSharePreemptionTimeout"},
		{"fair", ">2.5<=>><", ":7: weight"},
		{"fair", ">etl<=>><", ":13: aclSubmitApps: Hadoop cannot read an empty element"},
		{"fair", ">drf<=>>fifo<", "cannot be the default"},
		{"fair", "<weight>2.5</weight>=><maxAMShare>0.5</maxAMShare>", ":7: maxAMShare: root.prod is a parent"},
		{"fair", `<rule name="default"/>=>`, ":25: rule: an app could get past this last rule"},
		{"fair", `"specified"=>"user"`, "never reached"},
		{"fair", `name="adhoc"=>`, ":20: queue: expected a name"},
	} {
		_, err := readEdited(t, c.world, c.edits)
		assert.ErrorContains(t, err, c.want, c.edits)
	}
}

func TestWithoutTheSiteFilePreemptionIsOffAndWeSaySo(t *testing.T) {
	got, err := Read(filepath.Join(t.TempDir(), "fair-scheduler.xml"), []byte("<allocations/>"), Options{})
	require.NoError(t, err)
	assert.Equal(t, "root.default", got.Fair.Queues[1].Name)
	assert.Nil(t, got.Fair.Preemption)
	require.Len(t, got.Warnings, 1)
	assert.Contains(t, got.Warnings[0], "no yarn-site.xml beside it")
}

func FuzzRead(f *testing.F) {
	for _, world := range []string{"capacity", "fair"} {
		text, err := os.ReadFile(filepath.Join("testdata", world, world+"-scheduler.xml"))
		require.NoError(f, err)
		f.Add(text)
	}
	path := filepath.Join(f.TempDir(), "scheduler.xml")
	f.Fuzz(func(t *testing.T, text []byte) {
		got, err := Read(path, text, Options{})
		if err == nil {
			require.NoError(t, scenario.Scenario{Setup: got.Setup}.Check())
		} else {
			require.ErrorContains(t, err, path)
		}
	})
}
