package schema

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
	"go.yaml.in/yaml/v4/plugin/loaderlimits"
)

const (
	maxNesting = 64
	// Aliases may add this many values to those that the text spells out.
	maxAliasedValues = 200_000
)

// An Error says where a file is wrong, what is wrong and what was expected.
type Error struct {
	File string
	Line int
	Text string
}

func (e *Error) Error() string { return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Text) }

// Decode reads one YAML or JSON document into a struct. The error is an *Error.
func Decode[T any](file string, text []byte, into *T) error {
	text = joinSurrogates(text)
	long := findLongList(text)
	if long != nil {
		blank := *into
		err := decode(file, text, long, reflect.ValueOf(into).Elem())
		if !errors.Is(err, errMiscut) {
			return err
		}
		*into = blank
	}
	return decode(file, text, nil, reflect.ValueOf(into).Elem())
}

func decode(file string, text []byte, long *longList, into reflect.Value) (err error) {
	var root *yaml.Node
	if long != nil {
		root, err = long.parseRest(file)
	} else {
		root, err = parse(file, text)
	}
	if err != nil {
		return err
	}
	d := decoder{file: file, long: long}
	return d.value(root, into, &field{})
}

var limitNesting = yaml.WithPlugin(loaderlimits.New(loaderlimits.DepthValue(maxNesting)))

var escapes = regexp.MustCompile(`\\\\|\\u[dD][89abAB]..\\u[dD][c-fC-F]..`)

// joinSurrogates spells out the escaped surrogate pairs of a JSON text, which the YAML parser refuses.
func joinSurrogates(text []byte) []byte {
	if !bytes.Contains(text, []byte(`\u`)) || !json.Valid(text) {
		return text
	}
	return escapes.ReplaceAllFunc(text, func(escape []byte) []byte {
		var char string
		if err := json.Unmarshal(fmt.Appendf(nil, `"%s"`, escape), &char); err != nil || char == `\` {
			return escape
		}
		return []byte(char)
	})
}

func parse(file string, text []byte) (*yaml.Node, error) { return parsePart(file, text, text) }

// parsePart parses a text that has the lines of the whole file, some of them emptied.
func parsePart(file string, text, whole []byte) (*yaml.Node, error) {
	loader, err := yaml.NewLoader(bytes.NewReader(text), limitNesting)
	if err != nil {
		return nil, err
	}
	var root *yaml.Node
	for {
		var document yaml.Node
		err := loader.Load(&document)
		switch {
		case errors.Is(err, io.EOF) && root == nil:
			return nil, &Error{file, 1, "there is nothing here but comments and space; expected a mapping"}
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			return nil, syntaxError(file, text, whole, err)
		case len(document.Content) == 0 || isEmpty(document.Content[0]):
		case root != nil:
			return nil, &Error{file, document.Content[0].Line, "a second document starts here; expected one to a file"}
		default:
			root = document.Content[0]
		}
	}
}

func syntaxError(file string, text, whole []byte, err error) error {
	cause, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		return &Error{file, 1, "not YAML or JSON: " + err.Error()}
	}
	line := cause.Mark.Line
	if line == 0 { // a bad byte has an offset but no line
		line = 1 + bytes.Count(text[:min(max(cause.Mark.Index, 0), len(text))], []byte("\n"))
	}
	message := "not YAML or JSON: " + cause.Message
	if cause.ContextMsg != "" && cause.ContextMark.Line != line {
		message += fmt.Sprintf(" (%s from line %d)", cause.ContextMsg, cause.ContextMark.Line)
	}
	lines := bytes.SplitN(whole, []byte("\n"), line+1)
	if line <= len(lines) {
		message += ", in " + quote(string(bytes.Trim(lines[line-1], " \r")))
		if bytes.HasPrefix(bytes.TrimLeft(lines[line-1], " "), []byte("\t")) {
			message += "; YAML is indented with spaces, not tabs"
		}
	}
	if before, _, found := bytes.Cut(whole, []byte("\u00a0")); found {
		message += fmt.Sprintf("; line %d holds a non-breaking space, which YAML takes for a letter", 1+bytes.Count(before, []byte("\n")))
	}
	return &Error{file, line, message}
}

func isEmpty(node *yaml.Node) bool {
	return node.Kind == yaml.ScalarNode && node.ShortTag() == "!!null"
}

type decoder struct {
	file    string
	path    []string
	alias   *yaml.Node // the outermost alias being followed
	aliased int
	long    *longList // nil unless a list is read in pieces
}

func (d *decoder) errorAt(node *yaml.Node, format string, args ...any) error {
	text := fmt.Sprintf(format, args...)
	if len(d.path) > 0 {
		text = strings.Join(d.path, ".") + ": " + text
	}
	return &Error{d.file, node.Line, text}
}

func (d *decoder) value(node *yaml.Node, v reflect.Value, f *field) error {
	if node.Kind == yaml.AliasNode {
		if d.alias == nil {
			d.alias = node
			defer func() { d.alias = nil }()
		}
		return d.value(node.Alias, v, f)
	}
	if d.alias != nil {
		d.aliased++
		if d.aliased > maxAliasedValues {
			return d.errorAt(d.alias, "aliases expand to more than the limit of %d values", maxAliasedValues)
		}
	}
	if len(d.path) > maxNesting {
		return d.errorAt(node, "nested deeper than the limit of %d", maxNesting)
	}
	if isEmpty(node) {
		return d.errorAt(node, "has no value; expected %s", describe(v.Type(), f))
	}
	if v.Kind() == reflect.Pointer {
		v.Set(reflect.New(v.Type().Elem()))
		v = v.Elem()
	}
	switch {
	case f.amounts:
		return d.amounts(node, v, f)
	case v.Kind() == reflect.Struct:
		return d.structure(node, v)
	case v.Kind() == reflect.Slice && node.Kind == yaml.SequenceNode:
		return d.list(node, v, f)
	case v.Kind() == reflect.Slice || node.Kind != yaml.ScalarNode:
		return d.mismatch(node, v.Type(), f)
	}
	if err := f.setScalar(v, node.Value); err != nil {
		return d.errorAt(node, "%v", err)
	}
	return nil
}

func (d *decoder) list(node *yaml.Node, v reflect.Value, f *field) error {
	switch {
	case d.long != nil && node == d.long.node:
		return d.longList(v, f)
	case len(node.Content) == 0:
		return nil
	}
	v.Set(reflect.MakeSlice(v.Type(), len(node.Content), len(node.Content)))
	for i, item := range node.Content {
		if err := d.value(item, v.Index(i), f); err != nil {
			return err
		}
	}
	return nil
}

func (d *decoder) structure(node *yaml.Node, v reflect.Value) error {
	l := layoutOf(v.Type())
	if node.Kind != yaml.MappingNode {
		for _, f := range l.fields {
			if f.short && node.Kind == yaml.ScalarNode {
				l.fillDefaults(v, []*field{f})
				return d.finish(node, v, d.value(node, v.FieldByIndex(f.index), f))
			}
		}
		return d.mismatch(node, v.Type(), nil)
	}
	var given []*field
	for pair := range slices.Chunk(node.Content, 2) {
		f, err := d.lookUp(pair[0], l, given)
		if err != nil {
			return err
		}
		given = append(given, f)
		d.path = append(d.path, f.key)
		if err := d.value(pair[1], v.FieldByIndex(f.index), f); err != nil {
			return err
		}
		d.path = d.path[:len(d.path)-1]
	}
	for _, f := range l.fields {
		if !f.optional && f.usedIn(v) && !slices.Contains(given, f) {
			return d.errorAt(node, "%q is missing; expected %s", f.key, describe(f.fallback.Type(), f))
		}
	}
	l.fillDefaults(v, given)
	return d.finish(node, v, nil)
}

func (l *layout) fillDefaults(v reflect.Value, given []*field) {
	for _, f := range l.fields {
		if !slices.Contains(given, f) {
			v.FieldByIndex(f.index).Set(f.fallback)
		}
	}
}

// finish clears the fields that have no meaning, records the line and validates.
func (d *decoder) finish(node *yaml.Node, v reflect.Value, err error) error {
	if err != nil {
		return err
	}
	l := layoutOf(v.Type())
	for _, f := range l.fields {
		held := v.FieldByIndex(f.index)
		if !f.usedIn(v) {
			if !held.IsZero() && !held.Equal(f.fallback) {
				return d.errorAt(valueOf(node, f.key), "%q means nothing to %s; expected it only with %s", f.key, v.Field(0), f.when)
			}
			held.SetZero()
		}
	}
	if l.line != nil {
		v.FieldByIndex(l.line).SetInt(int64(node.Line))
	}
	if err := validateSelf(v); err != nil {
		if located, ok := errors.AsType[*FieldError](err); ok {
			node = located.find(node, d.long)
		}
		return d.errorAt(node, "%v", err)
	}
	return nil
}

func (d *decoder) lookUp(key *yaml.Node, l *layout, given []*field) (*field, error) {
	at := slices.IndexFunc(l.fields, func(f *field) bool { return f.key == key.Value })
	if at < 0 {
		at = slices.IndexFunc(l.fields, func(f *field) bool { return fold(f.key) == fold(key.Value) })
	}
	switch {
	case key.Kind != yaml.ScalarNode:
		return nil, d.errorAt(key, "a key must be a plain word; expected %s", Either(l.keys()))
	case at < 0:
		return nil, d.errorAt(key, "unknown field %s%s; expected %s", quote(key.Value), hint(key.Value), Either(l.keys()))
	case slices.Contains(given, l.fields[at]):
		return nil, d.errorAt(key, "%q is given twice; expected it once", l.fields[at].key)
	}
	return l.fields[at], nil
}

// hint names the typing mistakes that YAML turns into a strange key.
func hint(key string) string {
	switch {
	case strings.Contains(key, ":"):
		return " (YAML needs a space after a colon)"
	case key != "" && key[0] >= '0' && key[0] <= '9':
		return " (a comma ends a value, so write numbers without one)"
	}
	return ""
}

func (d *decoder) mismatch(node *yaml.Node, t reflect.Type, f *field) error {
	got := quote(node.Value)
	switch node.Kind {
	case yaml.MappingNode:
		got = "a mapping"
	case yaml.SequenceNode:
		got = "a list"
	}
	return d.errorAt(node, "got %s; expected %s", got, describe(t, f))
}

func describe(t reflect.Type, f *field) string {
	switch t.Kind() {
	case reflect.Pointer:
		return describe(t.Elem(), f)
	case reflect.Struct:
		l := layoutOf(t)
		text := "a mapping with " + strings.Join(l.keys(), ", ")
		if len(l.fields) == 0 {
			text = "{}"
		}
		for _, inner := range l.fields {
			if inner.short {
				text = describe(inner.fallback.Type(), inner) + ", or " + text
			}
		}
		return text
	case reflect.Slice:
		if f.amounts {
			return "a mapping of resources, such as {memory: 4GB, vcores: 2, gpu: 1}"
		}
		return "a list, each item " + describe(t.Elem(), f)
	case reflect.Bool:
		return "true or false"
	case reflect.Int64:
		return expected[f.unit]
	}
	if f.oneOf != nil {
		return Either(f.oneOf)
	}
	return "a name"
}

func (l *layout) keys() []string {
	keys := make([]string, len(l.fields))
	for i, f := range l.fields {
		keys[i] = f.key
	}
	return keys
}

// valueOf returns what a mapping holds under a key, or else the mapping itself.
func valueOf(node *yaml.Node, key string) *yaml.Node {
	if node.Kind == yaml.MappingNode {
		for pair := range slices.Chunk(node.Content, 2) {
			if fold(pair[0].Value) == fold(key) {
				return pair[1]
			}
		}
	}
	return node
}
