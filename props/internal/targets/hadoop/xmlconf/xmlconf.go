// Package xmlconf reads YARN's capacity-scheduler.xml and fair-scheduler.xml,
// with the yarn-site.xml beside them, as the setup of a scenario.
package xmlconf

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/snag/snag/internal/sched/queuetree"
	"github.com/snag/snag/internal/textfile"
	"github.com/snag/snag/props/internal/schema"
	"github.com/snag/snag/props/scenario"
)

const siteFile = "yarn-site.xml"

// IsXML reports whether text is XML rather than a scenario file.
func IsXML(text []byte) bool { return bytes.HasPrefix(bytes.TrimSpace(text), []byte("<")) }

// Read returns the setup that a scheduler's file describes. It calls warn for
// each setting that would matter to the scheduler and is not modelled.
func Read(path string, text []byte, warn func(string)) (scenario.Setup, error) {
	root, err := parse(path, text)
	if err != nil {
		return scenario.Setup{}, err
	}
	if root.name != "configuration" && root.name != "allocations" {
		return scenario.Setup{}, root.errorf("expected <configuration>, as in capacity-scheduler.xml, or <allocations>, as in fair-scheduler.xml")
	}
	r := &reader{properties: map[string]*property{}}
	hasSite := r.loadSite(filepath.Join(filepath.Dir(path), siteFile))
	var setup scenario.Setup
	var preempts bool
	if root.name == "allocations" {
		setup.Fair = r.fair(root)
		preempts = setup.Fair.Preemption != nil
	} else {
		r.load(root)
		setup.Capacity = r.capacity(root)
		preempts = setup.Capacity.Preemption != nil && setup.Capacity.Preemption.Enabled
	}
	if class := r.get("yarn.resourcemanager.scheduler.class"); class != nil && !strings.HasSuffix(strings.ToLower(class.text), setup.World()+"scheduler") {
		r.note(class.place, "this scheduler may not read %s; the check runs the %s scheduler", filepath.Base(path), setup.World())
	}
	if r.err != nil {
		return scenario.Setup{}, r.err
	}
	if err := (scenario.Scenario{Setup: setup}).Check(); err != nil {
		if field, ok := errors.AsType[*schema.FieldError](err); ok {
			if bad, ok := errors.AsType[*queuetree.QueueError](field.Err); ok && r.queueAt[bad.Queue] != nil {
				return scenario.Setup{}, r.queueAt[bad.Queue].errorf("%v", bad)
			}
		}
		return scenario.Setup{}, fmt.Errorf("%s: %w", path, err)
	}
	for _, text := range r.warnings {
		warn(text)
	}
	if !hasSite && !preempts {
		warn(fmt.Sprintf("%s: there is no %s beside it, so container sizes have their defaults and preemption is off", path, siteFile))
	}
	return setup, nil
}

// A reader keeps the first error, so that reading a setting needs no check.
type reader struct {
	warnings   []string
	err        error
	properties map[string]*property
	ordered    []*property
	queueAt    map[string]*place
}

func (r *reader) fail(at place, format string, args ...any) {
	if r.err == nil {
		r.err = at.errorf(format, args...)
	}
}

func (r *reader) note(at place, format string, args ...any) {
	r.warnings = append(r.warnings, at.errorf(format, args...).Error())
}

func (r *reader) declare(queue string, at place) {
	if r.queueAt == nil {
		r.queueAt = map[string]*place{}
	}
	r.queueAt[queue] = &at
}

func (r *reader) loadSite(path string) (found bool) {
	text, err := textfile.Read(path)
	if errors.Is(err, fs.ErrNotExist) {
		return false
	}
	var root *element
	if err == nil {
		root, err = parse(path, text)
	}
	if r.err = err; err == nil {
		r.load(root)
	}
	return true
}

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
	text       string
	attributes map[string]string
	children   []*element
}

func parse(path string, text []byte) (*element, error) {
	decoder := xml.NewDecoder(bytes.NewReader(text))
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	document := &element{}
	open, texts := []*element{document}, [][]byte{nil}
	for {
		line, _ := decoder.InputPos()
		token, err := decoder.Token()
		if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
			return nil, fmt.Errorf("%s:%d: not well-formed XML: %s", path, syntax.Line, syntax.Msg)
		}
		top := len(open) - 1
		switch token := token.(type) {
		case xml.StartElement:
			e := &element{place: place{path, line, token.Name.Local}, attributes: map[string]string{}}
			if len(open) > queuetree.MaxDepth {
				return nil, e.errorf("nested past the limit of %d", queuetree.MaxDepth)
			}
			if top == 0 && len(document.children) > 0 {
				return nil, e.errorf("comes after the end of <%s>, which must hold everything", document.children[0].name)
			}
			for _, attribute := range token.Attr {
				e.attributes[attribute.Name.Local] = strings.TrimSpace(attribute.Value)
			}
			open[top].children = append(open[top].children, e)
			open, texts = append(open, e), append(texts, nil)
		case xml.CharData:
			texts[top] = append(texts[top], token...)
		case xml.EndElement:
			open[top].text = strings.TrimSpace(string(texts[top]))
			open, texts = open[:top], texts[:top]
		}
		switch {
		case errors.Is(err, io.EOF) && len(document.children) > 0:
			return document.children[0], nil
		case errors.Is(err, io.EOF):
			return nil, fmt.Errorf("%s: the file holds no element", path)
		case err != nil:
			return nil, fmt.Errorf("%s:%d: %w", path, line, err)
		}
	}
}
