package check

import (
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/snag/snag/internal/cli"
	"github.com/snag/snag/props/internal/schema"
)

// PinCommand returns a shell command that pins the finding. It holds the whole
// scenario, so it works when pasted from the log of another machine.
// The flags name the target; without them the command carries the story as well.
func (f Finding) PinCommand(flags ...string) string {
	words := append([]string{"snag", "pin"}, flags...)
	if len(flags) == 0 {
		said, _, _ := strings.Cut(f.Message, "\n")
		words = append(words, "-name", f.Stem(), "-story", cli.Printable(f.headline()+" At "+Where(f.Violation)+": "+said))
	}
	s := bare(f.Run.Scenario)
	return shellquote.Join(append(words, schema.Inline(&s))...)
}
