package junit_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/snag/snag/flakehunt/internal/junit"
)

func read(t *testing.T, doc string) []string {
	t.Helper()
	results, err := junit.Read(strings.NewReader(doc))
	require.NoError(t, err)
	var lines []string
	for _, r := range results {
		outcome := map[junit.Outcome]string{junit.Passed: "passed", junit.Failed: "failed", junit.Skipped: "skipped"}[r.Outcome]
		if r.PassedOnRerun {
			outcome += " then passed"
		}
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s.%s %s %s", r.Class, r.Name, outcome, r.Message)))
	}
	return lines
}

func TestSurefireReruns(t *testing.T) {
	const doc = `<testsuite name="T" time="1,200.5" tests="7" errors="3" skipped="1" failures="2">
	  <testcase name="broken" classname="T"><error message="no">trace</error>
	    <rerunError message="again"><stackTrace>trace</stackTrace></rerunError></testcase>
	  <testcase name="flaky" classname="T"><flakyFailure message="attempt 0">
	    <stackTrace><![CDATA[at T.flaky(T.java:4)]]></stackTrace><system-out>first</system-out></flakyFailure>
	    <system-out>last</system-out></testcase>
	  <testcase name="ignored" classname="T"><skipped message="later"/></testcase>
	  <testcase name="fine" classname="T"/></testsuite>`
	require.Equal(t, []string{"T.broken failed no", "T.flaky failed then passed attempt 0", "T.ignored skipped later", "T.fine passed"}, read(t, doc))
	results, err := junit.Read(strings.NewReader(doc))
	require.NoError(t, err)
	require.Equal(t, "at T.flaky(T.java:4)\nfirst", results[1].Output)
}

func TestGradleRepeatsTheCase(t *testing.T) {
	require.Equal(t, []string{"T.a() failed then passed boom", "T.b() passed"}, read(t, `<testsuite name="T" tests="4">
	  <testcase name="a()" classname="T"><failure message="boom"/></testcase><testcase name="b()" classname="T"/>
	  <testcase name="b()" classname="T"/><testcase name="a()" classname="T"/></testsuite>`))
}

func TestJUnit5InvocationsThatShareANameAreNoRerun(t *testing.T) {
	require.Equal(t, []string{"T.[1] a failed boom"}, read(t, `<testsuite name="T" tests="2" failures="1">
	  <testcase name="[1] a" classname="T"><failure message="boom"/></testcase><testcase name="[1] a" classname="T"/></testsuite>`))
}

func TestFailuresOutsideCases(t *testing.T) {
	require.Equal(t, []string{"T.a passed", "T.(suite) failed setup died"}, read(t,
		`<testsuites errors="1"><testsuite name="T" errors="1"><testcase name="a"/><error message="setup died"/></testsuite></testsuites>`))
	require.Equal(t, []string{"T.a passed", "T.(suite) failed the suite counts failures=1 and errors=0, but none of its cases failed"}, read(t,
		`<testsuites failures="1"><testsuite name="T" failures="1"><testcase name="a"/></testsuite></testsuites>`))
}

func TestStatusAttributes(t *testing.T) {
	require.Equal(t, []string{"T.a passed", "T.b skipped", "T.c skipped", "T.d failed the case's status is fail"}, read(t, `<testsuite name="T">
	  <testcase name="a" status="run" result="completed"/><testcase name="b" status="notrun"/>
	  <testcase name="c" status="run" result="skipped"/><testcase name="d" status="fail"/></testsuite>`))
}

func TestEveryDocumentInAFileIsRead(t *testing.T) {
	const declaration = `<?xml version="1.0" encoding="ISO-8859-1"?>`
	require.Equal(t, []string{"T.é passed", "T.é failed no"}, read(t,
		declaration+"<testsuite name='T'><testcase name='\xe9'/></testsuite>\n"+
			declaration+"<testsuite name='T'><testcase name='\xe9'><failure message='no'/></testcase></testsuite>\n"))
}

func TestPytestHidesFailedAttempts(t *testing.T) {
	require.Equal(t, []string{
		"m.flaky failed then passed failed and was rerun; pytest keeps no message for such an attempt",
		"m.broken failed assert 0",
		"m.fine passed",
	}, read(t, `<testsuites name="pytest tests"><testsuite name="renamed" tests="4">
	  <testcase classname="m" name="flaky"/><testcase classname="m" name="flaky"/><testcase classname="m" name="flaky"/>
	  <testcase classname="m" name="broken"/><testcase classname="m" name="broken"/>
	  <testcase classname="m" name="broken"><failure message="assert 0"/></testcase>
	  <testcase classname="m" name="broken"><error message="failed on teardown"/></testcase>
	  <testcase classname="m" name="fine"/></testsuite></testsuites>`))
}

func TestPytestRunningATestTwiceIsNoFailure(t *testing.T) {
	require.Equal(t, []string{"m.a passed"}, read(t,
		`<testsuite name="pytest" tests="2"><testcase classname="m" name="a"/><testcase classname="m" name="a"/></testsuite>`))
}

func TestNestedSuitesAndEncodings(t *testing.T) {
	const doc = `<?xml version="1.0" encoding="%s"?><testsuites><testsuite name="a"><testsuite name="b"><testcase name="%s"/></testsuite></testsuite></testsuites>`
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(fmt.Sprintf(doc, "UTF-16", "é"))
	require.NoError(t, err)
	for _, saved := range []string{"\ufeff" + fmt.Sprintf(doc, "UTF-8", "é"), fmt.Sprintf(doc, "ISO-8859-1", "\xe9"), utf16} {
		require.Equal(t, []string{"b.é passed"}, read(t, saved))
	}
}

func TestRefusesOtherFiles(t *testing.T) {
	for doc, want := range map[string]string{
		"":                          "holds no element",
		"<testsuite/>\n<project/>":  "line 2: <project> follows the end",
		"<testsuite/>\n<testsuite>": "line 2: unexpected EOF",
		"<project/>":                "starts with <project>",
		"<testsuite>\n<testcase>":   "line 2: unexpected EOF",
	} {
		_, err := junit.Read(strings.NewReader(doc))
		require.ErrorContains(t, err, want)
	}
}

func TestWriteCountsAndKeepsTextAsText(t *testing.T) {
	var out strings.Builder
	require.NoError(t, junit.Write(&out, "all", []junit.Suite{{Name: "p", Cases: []junit.Case{
		{Class: "p", Name: `<a b="c">`, Failures: []junit.Problem{{Message: "]]>\x00\xff", Text: "</failure>"}}},
		{Class: "p", Name: "b", Errors: []junit.Problem{{Message: "e"}}},
		{Class: "p", Name: "c", Skipped: &junit.Problem{}},
	}}}))
	require.Contains(t, out.String(), `<testsuite name="p" tests="3" failures="1" errors="1" skipped="1">`)
	require.Equal(t, []string{"p.<a b=\"c\"> failed ]]>\ufffd\ufffd", "p.b failed e", "p.c skipped"}, read(t, out.String()))
}
