package xmlconf

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/htmlindex"

	"github.com/snag/snag/internal/sched/queuetree"
)

// A place is a key or element in a file.
type place struct {
	file string
	line int
	name string
}

func (p place) errorf(format string, args ...any) error {
	return fmt.Errorf("%s:%d: %s: %s", p.file, p.line, p.name, fmt.Sprintf(format, args...))
}

type element struct {
	place
	namespace  string
	text       string // as written, with its white space
	attributes map[string]string
	children   []*element
	// doctypeLine is set on the root of a file that has a DOCTYPE.
	doctypeLine int
}

func (e *element) value() *value { return newValue(e.place, e.text) }

// A parser builds the tree of one file.
type parser struct {
	path     string
	decoder  *xml.Decoder
	document element
	open     []*element
	texts    [][]byte // of the open elements
}

func parse(path string, text []byte) (*element, error) {
	p := &parser{path: path, decoder: xml.NewDecoder(bytes.NewReader(text)), texts: [][]byte{nil}}
	p.open = []*element{&p.document}
	p.decoder.Entity, p.decoder.CharsetReader = map[string]string{}, decodeCharset
	for first := true; ; first = false {
		line, _ := p.decoder.InputPos()
		token, err := p.decoder.Token()
		if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
			return nil, p.malformed(syntax.Line, syntax.Msg)
		}
		switch {
		case errors.Is(err, io.EOF) && len(p.document.children) > 0:
			return p.document.children[0], nil
		case errors.Is(err, io.EOF):
			return nil, fmt.Errorf("%s: the file holds no element", path)
		case err != nil:
			return nil, fmt.Errorf("%s:%d: %w", path, line, err)
		}
		if err := p.add(token, line, first); err != nil {
			return nil, err
		}
	}
}

func decodeCharset(name string, input io.Reader) (io.Reader, error) {
	if strings.HasPrefix(strings.ToLower(name), "utf-16") {
		return input, nil // textfile has decoded it
	}
	encoding, err := htmlindex.Get(name)
	if err != nil {
		return nil, err
	}
	return encoding.NewDecoder().Reader(input), nil
}

func (p *parser) malformed(line int, why string) error {
	return fmt.Errorf("%s:%d: not well-formed XML: %s", p.path, line, why)
}

var entityDeclaration = regexp.MustCompile(`<!ENTITY\s+(\S+)\s+(?:"([^"<&]*)"|'([^'<&]*)')`)

func (p *parser) add(token xml.Token, line int, first bool) error {
	top := len(p.open) - 1
	switch token := token.(type) {
	case xml.ProcInst:
		if token.Target == "xml" && !first {
			return p.malformed(line, "<?xml …?> must be the very first thing in the file, even before blank lines and comments")
		}
	case xml.Directive:
		p.document.doctypeLine = line
		for _, match := range entityDeclaration.FindAllStringSubmatch(string(token), -1) {
			p.decoder.Entity[match[1]] = match[2] + match[3]
		}
	case xml.StartElement:
		return p.start(token, line)
	case xml.CharData:
		stray := javaTrim(string(token))
		if top == 0 && stray != "" {
			return p.malformed(line, fmt.Sprintf("the text %.40q stands outside the top element", stray))
		}
		p.texts[top] = append(p.texts[top], token...)
	case xml.EndElement:
		p.open[top].text = string(p.texts[top])
		p.open, p.texts = p.open[:top], p.texts[:top]
	}
	return nil
}

func (p *parser) start(token xml.StartElement, line int) error {
	parent := p.open[len(p.open)-1]
	e := &element{place: place{p.path, line, token.Name.Local}, namespace: token.Name.Space, attributes: map[string]string{}}
	if len(p.open) > queuetree.MaxDepth {
		return e.errorf("nested past the limit of %d", queuetree.MaxDepth)
	}
	if parent == &p.document {
		if len(parent.children) > 0 {
			return e.errorf("comes after the end of <%s>, which must hold everything", parent.children[0].name)
		}
		e.doctypeLine = parent.doctypeLine
	}
	for _, attribute := range token.Attr {
		e.attributes[attribute.Name.Local] = attribute.Value
	}
	parent.children = append(parent.children, e)
	p.open, p.texts = append(p.open, e), append(p.texts, nil)
	return nil
}
