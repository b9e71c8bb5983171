package cli

import (
	"io"
	"os"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/term"
)

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

// Palette colours text for one stream. The zero Palette leaves text plain.
type Palette struct{ on bool }

// PaletteFor colours only on a terminal, and only without NO_COLOR.
func PaletteFor(w io.Writer) Palette {
	return Palette{on: isTerminal(w) && os.Getenv("NO_COLOR") == ""}
}

// Bad marks a finding.
func (p Palette) Bad(text string) string { return p.paint("1;31", text) }

// Warn marks something that needs a look.
func (p Palette) Warn(text string) string { return p.paint("1;33", text) }

// Good marks a clean result.
func (p Palette) Good(text string) string { return p.paint("32", text) }

// Faint marks labels and asides.
func (p Palette) Faint(text string) string { return p.paint("2", text) }

func (p Palette) paint(code, text string) string {
	if !p.on {
		return text
	}
	return "\x1b[" + code + "m" + text + "\x1b[0m"
}

// Printable spells out control characters, newlines among them, so that
// text from a test or a target cannot drive the terminal or start a line of its own.
// It also breaks up what GitHub Actions would obey as a command.
func Printable(text string) string {
	var out strings.Builder
	for _, r := range text {
		if r != '\t' && unicode.IsControl(r) || unicode.In(r, unicode.Noncharacter_Code_Point, unicode.Zl, unicode.Zp) {
			out.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	printable := strings.ReplaceAll(out.String(), "##[", `##\[`)
	rest := strings.TrimLeftFunc(printable, unicode.IsSpace)
	if strings.HasPrefix(rest, "::") {
		return printable[:len(printable)-len(rest)] + `\` + rest
	}
	return printable
}
