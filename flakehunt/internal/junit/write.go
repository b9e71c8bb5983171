package junit

import (
	"encoding/xml"
	"io"
	"strconv"
)

// Write writes suites as one document, counting their cases itself.
// Characters that XML cannot hold become U+FFFD.
func Write(w io.Writer, name string, suites []Suite) error {
	root := struct {
		XMLName  xml.Name `xml:"testsuites"`
		Name     string   `xml:"name,attr"`
		Tests    int      `xml:"tests,attr"`
		Failures int      `xml:"failures,attr"`
		Errors   int      `xml:"errors,attr"`
		Suites   []Suite  `xml:"testsuite"`
	}{Name: name}
	for _, suite := range suites {
		suite.count()
		root.Tests += len(suite.Cases)
		root.Failures += suite.Failures
		root.Errors += suite.Errors
		root.Suites = append(root.Suites, suite)
	}
	if _, err := io.WriteString(w, xml.Header); err != nil {
		return err
	}
	encoder := xml.NewEncoder(w)
	encoder.Indent("", "  ")
	if err := encoder.Encode(root); err != nil {
		return err
	}
	_, err := io.WriteString(w, "\n")
	return err
}

func (s *Suite) count() {
	skipped := 0
	s.Failures, s.Errors = 0, 0
	for _, c := range s.Cases {
		switch {
		case len(c.Failures) > 0:
			s.Failures++
		case len(c.Errors) > 0:
			s.Errors++
		case c.Skipped != nil:
			skipped++
		}
	}
	s.Tests, s.Skipped = strconv.Itoa(len(s.Cases)), strconv.Itoa(skipped)
}
