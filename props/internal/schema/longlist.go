package schema

import (
	"bytes"
	"errors"
	"io"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"
	"go.yaml.in/yaml/v4/plugin/aliasdata"
)

// The YAML parser builds a whole document before any of it can be read, and that takes sixty times the
// memory of its text. So a file's longest list is cut into pieces, which the parser is given as further
// documents. Where to cut is only guessed: a piece that parses by itself shows that the guess was right.

// pieceSize is about how many bytes a piece has. Only tests change it.
var pieceSize = 32 << 10

// placeholder is the one item that stands for the long list's items in the rest of the file.
const placeholder = "\x00pieces"

var errMiscut = errors.New("the file cannot be read in pieces")

// A longList is a list in a text, cut between items.
type longList struct {
	text []byte
	// cuts are where the pieces start, and last where the items end.
	cuts  []int
	items int // about how many
	// dash starts an item of a list with one item to a line. It is empty for a list in brackets.
	dash string

	loader *yaml.Loader
	node   *yaml.Node // in the rest of the file
	lines  []int      // of the items that have been read
}

func (l *longList) size() int {
	if len(l.cuts) == 0 {
		return 0
	}
	return l.cuts[len(l.cuts)-1] - l.cuts[0]
}

// itemAt notes that an item starts at an offset.
func (l *longList) itemAt(offset int) {
	l.items++
	if len(l.cuts) == 0 || offset-l.cuts[len(l.cuts)-1] >= pieceSize {
		l.cuts = append(l.cuts, offset)
	}
}

// longer ends l at an offset, and returns the longer of the two lists.
func (l *longList) longer(end int, other *longList) *longList {
	l.cuts = append(l.cuts, end)
	if l.size() > other.size() {
		return l
	}
	return other
}

// findLongList returns the text's longest list, or nil if that is not worth cutting.
func findLongList(text []byte) *longList {
	if len(text) < 2*pieceSize {
		return nil
	}
	l, bracketed := longestWithDashes(text), longestInBrackets(text)
	if bracketed.size() > l.size() {
		l = bracketed
	}
	// What follows the list is parsed before it, which must not change what an alias means.
	if len(l.cuts) < 3 || bytes.ContainsAny(text[l.cuts[len(l.cuts)-1]:], "&*") && bytes.Contains(text, []byte("&")) {
		return nil
	}
	l.text = text
	return l
}

func longestWithDashes(text []byte) *longList {
	longest, offset := &longList{}, 0
	var open *longList
	for line := range bytes.Lines(text) {
		indent, content := len(line)-len(bytes.TrimLeft(line, " ")), bytes.TrimSpace(line)
		isItem := len(content) > 0 && line[indent] == '-' && (len(content) == 1 || content[1] == ' ')
		if open != nil && len(content) > 0 && content[0] != '#' && (indent < len(open.dash)-1 || indent == len(open.dash)-1 && !isItem) {
			longest, open = open.longer(offset, longest), nil
		}
		if open == nil && isItem {
			open = &longList{dash: string(line[:indent+1])}
		}
		if isItem && indent == len(open.dash)-1 {
			open.itemAt(offset)
		}
		offset += len(line)
	}
	if open != nil {
		return open.longer(offset, longest)
	}
	return longest
}

func longestInBrackets(text []byte) *longList {
	longest, open, depth := &longList{}, &longList{}, 0
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '"' && i > 0 && strings.IndexByte(" \t\n:,[{", text[i-1]) >= 0:
			for i++; i < len(text) && text[i] != '"'; i++ {
				if text[i] == '\\' {
					i++
				}
			}
		case c == '#' && (i == 0 || text[i-1] <= ' '):
			for i < len(text) && text[i] != '\n' {
				i++
			}
		case c == '[' && depth == 0:
			open, depth = &longList{}, 1
			open.itemAt(i + 1)
		case depth == 0:
		case c == '[' || c == '{':
			depth++
		case c == ',' && depth == 1:
			open.itemAt(i + 1)
		case c == ']' && depth == 1:
			longest, depth = open.longer(i, longest), 0
		case c == ']' || c == '}':
			depth--
		}
	}
	return longest
}

// textWithout returns the text with the pieces before a cut replaced, and every other line where it was.
func (l *longList) textWithout(cut int, replacement string) []byte {
	lines := bytes.Repeat([]byte("\n"), lineBreaks(l.text[l.cuts[0]:l.cuts[cut]]))
	return slices.Concat(l.text[:l.cuts[0]], []byte(replacement), lines, l.text[l.cuts[cut]:])
}

// parseRest parses the file without the list's items, and prepares to read those.
func (l *longList) parseRest(file string) (*yaml.Node, error) {
	rest := l.textWithout(len(l.cuts)-1, l.dash+" "+strconv.Quote(placeholder))
	alone, err := parse(file, rest) // this refuses a second document
	if err != nil {
		return nil, errMiscut
	}
	stream := []io.Reader{bytes.NewReader(rest)}
	// A piece stands under a key, as the list does, so that the same indentation is demanded of it.
	opening, closing := "\n---\nkey: [", "]"
	switch {
	case l.dash != "":
		opening, closing = "\n---\nkey:\n", ""
	case alone.Style&yaml.FlowStyle != 0:
		opening, closing = "\n---\n{key: [", "]}"
	}
	for i := range l.cuts[1:] {
		stream = append(stream, strings.NewReader(opening), bytes.NewReader(l.text[l.cuts[i]:l.cuts[i+1]]), strings.NewReader(closing))
	}
	keepAnchors, err := aliasdata.New(aliasdata.WithStream(true))
	if err != nil {
		return nil, err
	}
	if l.loader, err = yaml.NewLoader(io.MultiReader(stream...), limitNesting, yaml.WithPlugin(keepAnchors)); err != nil {
		return nil, err
	}
	root := l.next()
	if root == nil || root.Kind != yaml.MappingNode {
		return nil, errMiscut
	}
	at := slices.IndexFunc(root.Content, func(n *yaml.Node) bool {
		return n.Kind == yaml.SequenceNode && n.Anchor == "" && len(n.Content) == 1 && n.Content[0].Value == placeholder
	})
	if at < 0 {
		return nil, errMiscut
	}
	l.node = root.Content[at]
	return root, nil
}

// next returns the next document's value, or nil.
func (l *longList) next() *yaml.Node {
	var document yaml.Node
	if l.loader.Load(&document) != nil || len(document.Content) == 0 {
		return nil
	}
	return document.Content[0]
}

// explain returns the syntax error of the text from a cut on, or errMiscut if cutting may have caused it.
func (l *longList) explain(file string, cut int) error {
	_, err := parsePart(file, l.textWithout(cut, ""), l.text)
	mayLackAnchor := bytes.Contains(l.text[l.cuts[0]:l.cuts[cut]], []byte("&"))
	if err == nil || mayLackAnchor && strings.Contains(err.Error(), "anchor") {
		return errMiscut
	}
	return err
}

// longList reads the pieces into a slice.
func (d *decoder) longList(v reflect.Value, f *field) error {
	l := d.long
	v.Grow(l.items)
	line := 1 + lineBreaks(l.text[:l.cuts[0]])
	for i := range l.cuts[1:] {
		holder := l.next()
		if holder == nil || len(holder.Content) != 2 || holder.Content[1].Kind != yaml.SequenceNode {
			return l.explain(d.file, i)
		}
		piece := holder.Content[1]
		moveLines(piece, line-piece.Line)
		for _, item := range piece.Content {
			v.Grow(1)
			v.SetLen(v.Len() + 1)
			l.lines = append(l.lines, item.Line)
			if err := d.value(item, v.Index(v.Len()-1), f); err != nil {
				return err
			}
		}
		line += lineBreaks(l.text[l.cuts[i]:l.cuts[i+1]])
	}
	return nil
}

func moveLines(node *yaml.Node, by int) {
	node.Line += by
	for _, child := range node.Content {
		moveLines(child, by)
	}
}

// lineBreaks counts them as the parser does.
func lineBreaks(text []byte) (n int) {
	for _, lineBreak := range []string{"\n", "\r", "\u0085", "\u2028", "\u2029"} {
		n += bytes.Count(text, []byte(lineBreak))
	}
	return n - bytes.Count(text, []byte("\r\n"))
}
