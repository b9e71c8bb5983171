package replay

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/snag/snag/flakehunt/internal/goflags"
	"github.com/snag/snag/flakehunt/internal/vary"
)

// Command is a replay as the user types it. It holds nothing from the environment.
type Command struct {
	Conditions vary.Conditions
	// Tests narrows Flags.Run; nil leaves it as it is.
	Tests    []string
	Flags    *goflags.Flags
	Hang     time.Duration
	Packages []string
}

func (c Command) String() string {
	words := []string{"flakehunt", "replay"}
	add := func(flag, value string) {
		if value != "" {
			words = append(words, flag, value)
		}
	}
	run := c.Flags.Run
	if c.Tests != nil {
		run = goflags.Narrow(run, c.Tests)
	}
	add("-C", c.Flags.Dir)
	with := len(words) + 1
	add("-with", c.Conditions.String())
	add("-run", run)
	if c.Hang > 0 {
		add("-hang", c.Hang.String())
	}
	words = slices.Concat(words, c.Flags.Words(), c.Packages)
	if len(c.Flags.Args) > 0 {
		words = slices.Concat(words, []string{"-args"}, c.Flags.Args)
	}
	for i, word := range words {
		if !bareWord.MatchString(word) || i == with && !c.Conditions.Plain() {
			words[i] = Quote(word)
		}
	}
	return strings.Join(words, " ")
}

var bareWord = regexp.MustCompile(`^[\w./=,:+@-]+$`)

// Quote makes one word for a POSIX shell. Single quotes keep a pattern readable, where backslashes would not.
func Quote(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }
