package report

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

var (
	likelyValue = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|\B'[^']*'\B|` + "`[^`]*`" + `|\[[^\]]*\]|\{[^}]*\}|\S*[\d/]\S*`)
	// labelledValue is a bare word where assertions print a value.
	labelledValue = regexp.MustCompile(`(?i)(\b(?:got|want|wanted|have|expected|actual|but|was)\b\s*:?|=)\s*\S+`)
)

// assertionWords are in the messages of unrelated failures.
var assertionWords = strings.Fields(`a actual an and are assert assertion be but condition diff differ does empty eq equal equals err error
	exit expect expected fail failed failure false got has have in is it len length match mismatch must never nil no not of on received
	result satisfied should status test the to true unexpected value values want wanted was with wrong`)

// Wording returns the distinct words of a failure's message, sorted, less those that are likely to be values.
// Two failures with equal wording say the same thing.
func Wording(message string) []string {
	message = labelledValue.ReplaceAllString(likelyValue.ReplaceAllString(message, " _ "), "$1 ")
	words := strings.FieldsFunc(strings.ToLower(message), func(r rune) bool { return !unicode.IsLetter(r) })
	slices.Sort(words)
	return slices.Compact(words)
}

// DistinctWording is a message's wording as one text, less the words that any assertion might have. It may be "".
func DistinctWording(message string) string {
	return strings.Join(slices.DeleteFunc(Wording(message), func(word string) bool { return slices.Contains(assertionWords, word) }), " ")
}

// DifferentlyWorded keeps the first message of each wording, up to a limit. It returns none if all have the same.
func DifferentlyWorded(messages []string) []string {
	const most = 20
	var kept []string
	seen := map[string]bool{}
	for _, message := range messages {
		if seen["message "+message] || len(kept) == most {
			continue
		}
		wording := "wording " + strings.Join(Wording(message), " ")
		if !seen[wording] {
			kept = append(kept, message)
		}
		seen["message "+message], seen[wording] = true, true
	}
	if len(kept) < 2 {
		return nil
	}
	return kept
}
