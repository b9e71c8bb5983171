package external

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/snag/snag/flakehunt/internal/junit"
)

func resultsOf(t *testing.T, cases string) []junit.Result {
	t.Helper()
	results, err := junit.Read(strings.NewReader(`<testsuite name="T">` + cases + `</testsuite>`))
	require.NoError(t, err)
	return results
}

// failedAmong maps each failed test to its message, after "rerun: " if it then passed.
func failedAmong(results []junit.Result) map[string]string {
	failed := map[string]string{}
	for _, r := range results {
		if r.Outcome == junit.Failed && r.PassedOnRerun {
			failed[r.Name] = "rerun: " + r.Message
		} else if r.Outcome == junit.Failed {
			failed[r.Name] = r.Message
		}
	}
	return failed
}

func TestTestNGRetriesAreFailures(t *testing.T) {
	const cases = `<testcase name="retried"><skipped message="first try"/></testcase><testcase name="retried"/>
	  <testcase name="row[1](1)"><skipped message="bad row"/></testcase><testcase name="row[1](2)"/>
	  <testcase name="row[2](3)"><skipped message="not today"/></testcase>
	  <testcase name="skipsOnce"><skipped message="no network"/></testcase><testcase name="skipsOnce"/>`
	dir := t.TempDir()
	results, err := markTestNGRetries(resultsOf(t, cases), dir)
	require.NoError(t, err)
	require.Equal(t, map[string]string{"retried": "rerun: first try", "skipsOnce": "rerun: no network"}, failedAmong(results),
		"without TestNG's own report, only the names tell")

	require.NoError(t, os.WriteFile(filepath.Join(dir, junit.TestNGFile), []byte(`<testng-results><suite><test><class name="T">
	  <test-method name="retried" retried="true" status="SKIP"><exception><message> first try </message></exception></test-method>
	  <test-method name="row" retried="true" status="SKIP"><exception><message>bad row</message></exception></test-method>
	  <test-method name="skipsOnce" status="SKIP"/></class></test></suite></testng-results>`), 0o644))
	results, err = markTestNGRetries(resultsOf(t, cases), dir)
	require.NoError(t, err)
	require.Equal(t, map[string]string{"retried": "rerun: first try", "row[1](1)": "rerun: bad row"}, failedAmong(results))
}

func TestPytestRerunsAreReadFromItsOutput(t *testing.T) {
	const cases = `<testcase classname="tests.test_a.TestC" name="test_p[x/y.py::z]"/><testcase classname="tests.test_a" name="test_fine"/>`
	const totals = "====== 2 passed, 1 rerun in 0.08s ======\n"
	named := map[string]string{"test_p[x/y.py::z]": "rerun: " + junit.PytestRerun}
	for output, want := range map[string]map[string]string{
		"RERUN tests/test_a.py::TestC::test_p[x/y.py::z]\r\n" + totals:                       named,
		"tests/test_a.py::TestC::test_p[x/y.py::z] \x1b[33mRERUN\x1b[0m   [ 20%]\n" + totals: named,
		"[gw0] [ 50%] RERUN tests/test_a.py::TestC::test_p[x/y.py::z] \n":                    named,
		totals:                        {junit.OutsideCases: "rerun: a test failed and was rerun; add R to pytest's -r option to see which"},
		"=== 2 passed in 0.08s ===\n": {},
	} {
		require.Equal(t, want, failedAmong(markPytestReruns(resultsOf(t, cases), output)), output)
	}
}

func TestARepeatedNameIsNoRerunIfItFailedTheCommand(t *testing.T) {
	const cases = `<testcase name="adds"><failure message="boom"/></testcase><testcase name="adds"/>`
	results := resultsOf(t, cases)
	ruleOutReruns(results)
	require.Equal(t, map[string]string{"adds": "boom"}, failedAmong(results))

	results = resultsOf(t, cases+`<testcase name="broken"><failure message="always"/></testcase>`)
	ruleOutReruns(results)
	require.Equal(t, map[string]string{"adds": "rerun: boom", "broken": "always"}, failedAmong(results))
}
