package junit

import (
	"cmp"
	"io"
	"strings"
)

// TestNGFile is the name of TestNG's own report. Unlike its JUnit XML, it tells a retry from a skip.
const TestNGFile = "testng-results.xml"

// ReadTestNGRetries returns a failed result for each attempt that TestNG retried.
func ReadTestNGRetries(r io.Reader) ([]Result, error) {
	var root struct {
		Classes []struct {
			Name    string `xml:"name,attr"`
			Methods []struct {
				Name    string `xml:"name,attr"`
				Retried bool   `xml:"retried,attr"`
				Message string `xml:"exception>message"`
				Trace   string `xml:"exception>full-stacktrace"`
			} `xml:"test-method"`
		} `xml:"suite>test>class"`
	}
	if err := newDecoder(r).Decode(&root); err != nil {
		return nil, err
	}
	var retries []Result
	for _, class := range root.Classes {
		for _, method := range class.Methods {
			if method.Retried {
				retries = append(retries, Result{
					Class: class.Name, Name: method.Name, Outcome: Failed,
					Message: cmp.Or(strings.TrimSpace(method.Message), TestNGRerun), Output: strings.TrimSpace(method.Trace),
				})
			}
		}
	}
	return retries, nil
}

// TestNGRerun is the message of a retried attempt that has none of its own.
const TestNGRerun = "was skipped and then passed, which is how TestNG reports a failure that it retried"
