// Package junit reads and writes JUnit XML, in the dialects of Surefire, Gradle,
// TestNG, pytest, GoogleTest, gotestsum and go-junit-report.
package junit

// A Suite is a <testsuite>. Numbers that writers format differently stay text.
type Suite struct {
	Name      string  `xml:"name,attr"`
	Tests     string  `xml:"tests,attr"`
	Failures  int     `xml:"failures,attr"`
	Errors    int     `xml:"errors,attr"`
	Skipped   string  `xml:"skipped,attr,omitempty"`
	Seconds   string  `xml:"time,attr,omitempty"`
	Timestamp string  `xml:"timestamp,attr,omitempty"`
	Cases     []Case  `xml:"testcase"`
	Suites    []Suite `xml:"testsuite"`
	Output    string  `xml:"system-out,omitempty"`
	// OwnFailures and OwnErrors happened outside any case, as in a class's setup.
	OwnFailures []Problem `xml:"failure"`
	OwnErrors   []Problem `xml:"error"`
}

// A Case is a <testcase>. The Flaky problems are attempts before a pass.
type Case struct {
	Class   string `xml:"classname,attr"`
	Name    string `xml:"name,attr"`
	Seconds string `xml:"time,attr,omitempty"`
	// Status and Result are GoogleTest's and CTest's words for a case that has no child element.
	Status        string    `xml:"status,attr,omitempty"`
	Result        string    `xml:"result,attr,omitempty"`
	Skipped       *Problem  `xml:"skipped"`
	Failures      []Problem `xml:"failure"`
	Errors        []Problem `xml:"error"`
	FlakyFailures []Problem `xml:"flakyFailure"`
	FlakyErrors   []Problem `xml:"flakyError"`
	Output        string    `xml:"system-out,omitempty"`
}

// A Problem is a <failure>, an <error> or a similar element.
type Problem struct {
	Message    string `xml:"message,attr,omitempty"`
	Type       string `xml:"type,attr,omitempty"`
	Text       string `xml:",chardata"`
	StackTrace string `xml:"stackTrace,omitempty"`
	Output     string `xml:"system-out,omitempty"`
}
