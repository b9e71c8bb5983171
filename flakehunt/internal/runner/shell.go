package runner

import (
	"regexp"
	"strings"
)

var bareWord = regexp.MustCompile(`^[\w./=,:+@-]+$`)

// CommandLine joins words for a POSIX shell, and quotes those that need it.
func CommandLine(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = word
		if !bareWord.MatchString(word) {
			quoted[i] = Quote(word)
		}
	}
	return strings.Join(quoted, " ")
}

// Quote makes one word for a POSIX shell. Single quotes keep a pattern readable, where backslashes would not.
func Quote(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }
