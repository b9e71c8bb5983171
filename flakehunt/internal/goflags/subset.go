package goflags

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// Subset is like Narrow, but much shorter for many tests: knowing all top-level tests of the package,
// it spells only as much of each name as tells it from the others. The testing package keeps only
// one compiled expression, so with -skip or subtests it compiles the pattern again for every test.
func Subset(run string, tests, all []string) string {
	chosen, listed := map[string]bool{}, map[string]bool{}
	for _, test := range all {
		listed[test] = true
	}
	var others []string
	for _, test := range tests {
		if listed[test] {
			chosen[test] = true
		} else {
			others = append(others, test)
		}
	}
	sorted := slices.Compact(slices.Sorted(slices.Values(all)))
	alternatives, _ := parsePattern(run)
	var patterns []string
	for _, rest := range distinctRests(alternatives) {
		wanted := func(test string) bool {
			return chosen[test] && slices.ContainsFunc(alternatives, func(a alternative) bool { return a.rest == rest && a.top.MatchString(test) })
		}
		if expression, ok := prefixes(sorted, 0, wanted); ok {
			patterns = append(patterns, "^"+expression+rest)
		}
	}
	if len(others) > 0 || len(patterns) == 0 {
		patterns = append(patterns, Narrow(run, others))
	}
	return strings.Join(patterns, "|")
}

func distinctRests(alternatives []alternative) (rests []string) {
	for _, a := range alternatives {
		if !slices.Contains(rests, a.rest) {
			rests = append(rests, a.rest)
		}
	}
	return rests
}

// prefixes is an expression that matches, from byte depth on, only the wanted ones
// of sorted names that are equal up to there. It is not ok if none is wanted.
func prefixes(names []string, depth int, wanted func(string) bool) (expression string, ok bool) {
	if !slices.ContainsFunc(names, wanted) {
		return "", false
	}
	if !slices.ContainsFunc(names, func(name string) bool { return !wanted(name) }) {
		return "", true
	}
	var branches []string
	for len(names) > 0 {
		next := runeAt(names[0], depth)
		size := 1
		for size < len(names) && runeAt(names[size], depth) == next {
			size++
		}
		if rest, ok := prefixes(names[:size], depth+len(next), wanted); ok {
			branches = append(branches, cmp.Or(regexp.QuoteMeta(next), "$")+rest)
		}
		names = names[size:]
	}
	if len(branches) == 1 {
		return branches[0], true
	}
	return "(?:" + strings.Join(branches, "|") + ")", true
}

// runeAt is the character that starts at byte i, or "" at the end.
func runeAt(name string, i int) string {
	for _, r := range name[i:] {
		return string(r)
	}
	return ""
}

// Unskipped leaves out the tests that a valid -skip pattern skips whole. It also returns
// the part of the pattern that still matters, for the subtests of those that remain.
func Unskipped(skip string, tests []string) (remaining []string, stillSkip string) {
	if skip == "" {
		return tests, ""
	}
	alternatives, _ := parsePattern(skip)
	matters := make([]bool, len(alternatives))
	for _, test := range tests {
		top, _, _ := strings.Cut(test, "/")
		matches := func(a alternative) bool { return a.top.MatchString(top) }
		// The testing package goes by the first alternative that matches, even if only in part.
		first := slices.IndexFunc(alternatives, matches)
		if first >= 0 && alternatives[first].rest == "" {
			continue
		}
		remaining = append(remaining, test)
		for i, a := range alternatives {
			matters[i] = matters[i] || matches(a)
		}
	}
	var kept []string
	for i, a := range alternatives {
		if matters[i] {
			kept = append(kept, a.top.String()+a.rest)
		}
	}
	return remaining, strings.Join(kept, "|")
}

// ShareFirstLevel respells a -skip pattern such as "/slow", whose first level matches all of the tests
// that run selects, with the first level of run. The testing package then compiles that only once.
func ShareFirstLevel(run, skip string, tests []string) string {
	runs, _ := parsePattern(run)
	skips, _ := parsePattern(skip)
	if len(runs) != 1 || len(skips) != 1 || skips[0].rest == "" ||
		slices.ContainsFunc(tests, func(test string) bool { return !skips[0].top.MatchString(test) }) {
		return skip
	}
	return runs[0].top.String() + skips[0].rest
}

// SkipAlso adds tests to a -skip pattern. They come first, and parents before subtests: the testing
// package stops at the first alternative that matches, and skips nothing if that has further levels.
func SkipAlso(skip string, tests []string) string {
	var patterns []string
	byDepth := func(a, b string) int { return cmp.Compare(strings.Count(a, "/"), strings.Count(b, "/")) }
	for _, test := range slices.SortedStableFunc(slices.Values(tests), byDepth) {
		patterns = append(patterns, Exactly(test))
	}
	if skip != "" {
		patterns = append(patterns, skip)
	}
	return strings.Join(patterns, "|")
}
