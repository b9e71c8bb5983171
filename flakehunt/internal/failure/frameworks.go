package failure

import (
	"regexp"
	"strconv"

	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/flakehunt/internal/srcfile"
)

var (
	colour        = regexp.MustCompile(`\x1b\[[\d;]*m`)
	ginkgoSummary = regexp.MustCompile(`(?m)^Summarizing \d+ Failures?:\s+\[(?i:FAIL|PANIC(?:KED)?!|TIMEDOUT)\] (.+?)\s*\n\s*(.+\.go):(\d+)`)
	ginkgoMessage = regexp.MustCompile(`(?s)\n\s+\[(?:FAILED|PANICKED|TIMEDOUT)\] ([^\n]*(?:\n[^\n]*){0,8}?)\n\s+In \[`)
	ginkgoSteps   = regexp.MustCompile(`(?m)^\s+\[(?:FAILED|PANICKED|TIMEDOUT)\] in \[.*\n`)
	ginkgoNode    = regexp.MustCompile(`\[It\] `)
	ginkgoSeed    = regexp.MustCompile(`Random Seed: (\d+)`)
	rapidSeed     = regexp.MustCompile(`-rapid\.seed=(\d+)`)
)

// ginkgoFailure names the first failed spec: to the testing package a whole suite is one test.
func ginkgoFailure(tree *srcfile.Tree, output string) (Failure, bool) {
	output = colour.ReplaceAllString(output, "")
	parts := ginkgoSummary.FindStringSubmatch(output)
	if parts == nil {
		return Failure{}, false
	}
	number, _ := strconv.Atoi(parts[3])
	f := Failure{Symptom: report.Failure, Spec: ginkgoNode.ReplaceAllString(parts[1], ""), Output: output}
	f.Key = "spec " + f.Spec
	if tree.Owns(parts[2]) {
		f.At = srcfile.Line{File: parts[2], Number: number}
	}
	message := ginkgoMessage.FindStringSubmatch(ginkgoSteps.ReplaceAllString(output, ""))
	if message != nil {
		f.Says = oneLine(message[1])
	}
	return f, true
}

// Seeds returns the seeds that rapid and Ginkgo printed, or 0.
func (f Failure) Seeds() (rapid, ginkgo uint64) {
	find := func(pattern *regexp.Regexp) uint64 {
		parts := pattern.FindStringSubmatch(f.Output)
		if parts != nil {
			seed, _ := strconv.ParseUint(parts[1], 10, 64)
			return seed
		}
		return 0
	}
	return find(rapidSeed), find(ginkgoSeed)
}
