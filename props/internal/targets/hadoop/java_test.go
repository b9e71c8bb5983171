//go:build hadoop

package hadoop

import (
	"encoding/xml"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// junitConsole runs tests of JUnit 4 and 5 alike.
const junitConsole = "org.junit.platform:junit-platform-console-standalone:1.10.2"

// maven keeps the tests from writing to Maven's repository at once.
var maven sync.Mutex

func classpathOf(t *testing.T, version string, more ...string) string {
	words, err := command(t.Context(), version, "", io.Discard)
	require.NoError(t, err)
	return strings.Join(append(more, words[len(words)-2]), string(os.PathListSeparator))
}

func compile(t *testing.T, version, into, jar string, sources ...string) {
	javac, err := jdkTool("javac")
	require.NoError(t, err)
	args := []string{"-J" + quickCompiler, "-proc:none", "-encoding", "UTF-8", "-cp", classpathOf(t, version, jar), "-d", into}
	require.NoError(t, runTool(t.Context(), "", javac, append(args, sources...)...))
}

// runJUnit requires each of the written tests to fail on the release, and one of a sound scenario to pass.
func runJUnit(t *testing.T, version string, tests map[string][]byte) {
	dir := t.TempDir()
	maven.Lock()
	err := runTool(t.Context(), dir, "mvn", "--batch-mode", "--quiet", "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy",
		"-Dartifact="+junitConsole, "-DoutputDirectory="+dir, "-Dmdep.stripVersion=true")
	maven.Unlock()
	require.NoError(t, err)
	jar, classes := filepath.Join(dir, "junit-platform-console-standalone.jar"), filepath.Join(dir, "classes")

	tests["TestAwkward1.java"] = []byte(awkwardTest(t, version))
	var sources []string
	for name, java := range tests {
		sources = append(sources, filepath.Join(dir, name))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), java, 0o600))
	}
	compile(t, version, classes, jar, sources...)

	java, err := jdkTool("java")
	require.NoError(t, err)
	// The endless loop fills the heap, which would fail its neighbours too.
	const endlessTest = "TestAverageEndlessLoop"
	require.Contains(t, tests, endlessTest+".java")
	output, _ := exec.CommandContext(t.Context(), java, quickCompiler, "-cp", classpathOf(t, version, jar, classes),
		"org.junit.platform.console.ConsoleLauncher", "execute", "--config=junit.jupiter.execution.timeout.mode=disabled", "--scan-classpath", classes,
		"--exclude-classname", ".*"+endlessTest, "--reports-dir", dir).CombinedOutput()
	results := readReports(t, dir)
	require.Len(t, results, len(tests)-1, "tests run, of those written:\n%s", output)
	for _, result := range results {
		problem := result.Failure + result.Error
		if strings.HasSuffix(result.Class, "TestAwkward1") {
			assert.Empty(t, problem, result.Class)
		} else {
			assert.Regexp(t, `^\s*\S*(Assertion|Comparison)\w+|org\.apache\.hadoop\.yarn\.server\.resourcemanager\.reservation\.(InMemoryPlan|RLE)`, problem,
				"%s must fail in an assertion, or inside Hadoop's plan", result.Class)
		}
	}
}

type junitResult struct {
	Class   string `xml:"classname,attr"`
	Failure string `xml:"failure"`
	Error   string `xml:"error"`
}

func readReports(t *testing.T, dir string) (results []junitResult) {
	for _, engine := range []string{"jupiter", "vintage"} {
		text, err := os.ReadFile(filepath.Join(dir, "TEST-junit-"+engine+".xml"))
		require.NoError(t, err)
		var suite struct {
			Cases []junitResult `xml:"testcase"`
		}
		require.NoError(t, xml.Unmarshal(text, &suite))
		results = append(results, suite.Cases...)
	}
	return results
}
