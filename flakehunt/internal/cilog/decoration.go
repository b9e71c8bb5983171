package cilog

import (
	"regexp"
	"strconv"
	"strings"
	"time"
)

var (
	// Colours and cursor movements, also as `gh run view --log` spells them, and Jenkins's hidden notes.
	escape    = regexp.MustCompile(`\x1b\[8mha:.*?\x1b\[0m|(?:\x1b|\^\[)\[[0-9;?]*[A-Za-z]|[\x0e\x0f\x16\x{feff}]`)
	buildkite = regexp.MustCompile(`\x1b_bk;t=(\d+)\x07`)
	stamp     = regexp.MustCompile(`^(?:[^\t]+\t[^\t]+\t|\S+ +\| )?` + // a job and step, or a container
		`\[?(?:(\d{4}-\d\d-\d\d)[T ]|[A-Z][a-z]{2} [ \d]\d )?(\d\d:\d\d:\d\d(?:[.,]\d+)?)(Z|[+-]\d\d:?\d\d)?\]?` +
		`(?: [0-9a-f]{2}[OE][ +]| |$)`) // GitLab adds the stream's number
)

// undecorate takes off what a CI system put on a line, and returns the time in that, if any.
func undecorate(line string, day time.Time) (string, time.Time) {
	var at time.Time
	if strings.ContainsAny(line, "\x1b\x0e\x0f\x16\ufeff^") {
		m := buildkite.FindStringSubmatch(line)
		if m != nil {
			if millis, err := strconv.ParseInt(m[1], 10, 64); err == nil {
				at = time.UnixMilli(millis).UTC()
			}
		}
		line = escape.ReplaceAllString(buildkite.ReplaceAllString(line, ""), "")
	}
	m := stamp.FindStringSubmatch(line)
	if m != nil {
		line, at = line[len(m[0]):], instant(m[1], m[2], m[3], day)
	}
	return strings.TrimRight(strings.TrimPrefix(line, "##[error]"), " \t\r"), at
}

// instant is zero for a time that does not exist.
func instant(date, clock, zone string, day time.Time) time.Time {
	if date == "" {
		date = day.Format(time.DateOnly)
	}
	if zone == "" {
		zone = "Z"
	}
	at, err := time.Parse("2006-01-02 15:04:05Z0700", date+" "+clock+strings.ReplaceAll(zone, ":", ""))
	if err != nil {
		return time.Time{}
	}
	return at.UTC()
}

// seconds reads a number of seconds, taking a malformed one as none.
func seconds(text string) time.Duration {
	d, _ := time.ParseDuration(text + "s")
	return d
}
