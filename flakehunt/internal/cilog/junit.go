package cilog

import (
	"io"
	"strings"
	"time"

	"github.com/snag/snag/flakehunt/internal/junit"
)

func readJUnit(r io.Reader, day time.Time) ([]Failure, error) {
	results, err := junit.Read(r)
	if err != nil {
		return nil, err
	}
	var failures []Failure
	for _, result := range results {
		if result.Outcome != junit.Failed {
			continue
		}
		f := Failure{Package: result.Class, Test: result.Name}
		// Some converters shorten the class to the path's last element.
		if strings.HasSuffix(result.Suite.Name, "/"+result.Class) {
			f.Package = result.Suite.Name
		}
		if !isTestName(f.Test) {
			f.Test = "" // a converter's name for the package itself
		}
		var output excerpt
		for line := range strings.Lines(result.Output) {
			if !isFraming(strings.TrimSpace(line)) {
				output.add(line)
			}
		}
		f.Output = string(output)
		f.BuildFailed = f.Test == "" && strings.Contains(result.Name+result.Output, "[build failed]")
		f.Shuffle = shuffleSeed(result.Suite.Output + result.Output)
		_, f.Began = undecorate(result.Suite.Timestamp, day)
		if !f.Began.IsZero() {
			f.Ended = f.Began.Add(seconds(result.Suite.Seconds))
		}
		failures = append(failures, f)
	}
	return deduplicate(failures), nil
}

func isTestName(name string) bool {
	return name != "TestMain" &&
		(strings.HasPrefix(name, "Test") || strings.HasPrefix(name, "Fuzz") || strings.HasPrefix(name, "Example"))
}
