package goflags

import (
	"regexp"
	"slices"
	"strings"
)

// alternative is one branch of a -run or -skip pattern: an expression for the
// top-level name, and the rest, "/level/level", as it was written.
type alternative struct {
	top  *regexp.Regexp
	rest string
}

// parsePattern splits at | and /, except where they are escaped or inside brackets or parentheses.
func parsePattern(pattern string) ([]alternative, error) {
	var alternatives []alternative
	var levels []string
	start, brackets, parentheses := 0, 0, 0
	for i := 0; i <= len(pattern); i++ {
		c := byte('|')
		if i < len(pattern) {
			c = pattern[i]
		}
		switch {
		case c == '\\' && i+1 < len(pattern):
			i++
		case c == '[':
			brackets++
		case c == ']':
			brackets = max(0, brackets-1)
		case c == '(' && brackets == 0:
			parentheses++
		case c == ')' && brackets == 0:
			parentheses--
		case i == len(pattern) || (c == '/' || c == '|') && brackets == 0 && parentheses == 0:
			levels, start = append(levels, pattern[start:i]), i+1
			if _, err := regexp.Compile(levels[len(levels)-1]); err != nil {
				return nil, err
			}
			if c == '|' {
				whole := strings.Join(levels, "/")
				alternatives = append(alternatives, alternative{regexp.MustCompile(levels[0]), whole[len(levels[0]):]})
				levels = nil
			}
		}
	}
	return alternatives, nil
}

// Exactly is the pattern for one test or subtest, each level quoted and anchored.
func Exactly(test string) string {
	levels := strings.Split(test, "/")
	for i, level := range levels {
		levels[i] = "^" + regexp.QuoteMeta(level) + "$"
	}
	return strings.Join(levels, "/")
}

// Selects reports whether a valid -run pattern lets a top-level test start.
func Selects(run string) func(test string) bool {
	alternatives, _ := parsePattern(run)
	return func(test string) bool {
		return slices.ContainsFunc(alternatives, func(a alternative) bool { return a.top.MatchString(test) })
	}
}

// Narrow is the pattern for the named tests. Within a top-level test it keeps
// the choice of subtests that the valid pattern run makes.
func Narrow(run string, tests []string) string {
	alternatives, _ := parsePattern(run)
	var patterns []string
	for _, a := range alternatives {
		// One expression for many names: the testing package compiles each branch again for every test.
		var names []string
		for _, test := range tests {
			if !strings.Contains(test, "/") && a.top.MatchString(test) {
				names = append(names, regexp.QuoteMeta(test))
			}
		}
		switch len(names) {
		case 0:
		case 1:
			patterns = append(patterns, "^"+names[0]+"$"+a.rest)
		default:
			patterns = append(patterns, "^("+strings.Join(names, "|")+")$"+a.rest)
		}
	}
	for _, test := range tests {
		if strings.Contains(test, "/") {
			patterns = append(patterns, Exactly(test))
		}
	}
	if len(patterns) == 0 {
		return "^$"
	}
	return strings.Join(slices.Compact(patterns), "|")
}

var (
	literalLevel = regexp.MustCompile(`^\^((?:[^\\.+*?()|\[\]{}^$]|\\\W)+)\$$`)
	literalNames = regexp.MustCompile(`^\^\(([\pL\pN_|]+)\)\$$`)
	escaped      = regexp.MustCompile(`\\(\W)`)
)

// Named lists the tests that a valid -run pattern spells out in full, as Exactly and Narrow do.
func Named(run string) []string {
	alternatives, _ := parsePattern(run)
	var tests []string
	for _, a := range alternatives {
		names := literalNames.FindStringSubmatch(a.top.String())
		if names != nil {
			tests = append(tests, strings.Split(names[1], "|")...)
			continue
		}
		var levels []string
		for level := range strings.SplitSeq(a.top.String()+a.rest, "/") {
			literal := literalLevel.FindStringSubmatch(level)
			if literal == nil {
				break
			}
			levels = append(levels, escaped.ReplaceAllString(literal[1], "$1"))
		}
		if len(levels) > 0 {
			tests = append(tests, strings.Join(levels, "/"))
		}
	}
	return tests
}
