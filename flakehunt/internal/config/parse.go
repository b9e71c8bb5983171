package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/kballard/go-shellquote"
	"go.yaml.in/yaml/v4"

	"github.com/snag/snag/flakehunt/internal/vary"
)

// fields are the values of a mapping, by their keys in lower case.
type fields map[string]field

type field struct{ key, value *yaml.Node }

func errorAt(node *yaml.Node, format string, args ...any) error {
	return fmt.Errorf("line %d: %s", node.Line, fmt.Sprintf(format, args...))
}

// parse also returns the top-level mapping, or nil if the text has only comments.
func parse(text []byte) (c Config, root *yaml.Node, err error) {
	root, err = onlyDocument(text)
	if err != nil || root == nil {
		return Config{}, nil, err
	}
	top, err := fieldsOf(root, "the file", "version", "flags", "tests", "quarantine")
	// The version comes first, since a newer format may have new keys.
	if err := checkVersion(top["version"].value); err != nil {
		return Config{}, nil, err
	}
	if err != nil {
		return Config{}, nil, err
	}
	flags := top["flags"]
	if flags.key != nil {
		c.FlagsLine = flags.key.Line
		if c.Flags, err = parseFlags(flags.value); err != nil {
			return Config{}, nil, err
		}
	}
	if c.Tests, err = parseList(top["tests"], parseExemption); err != nil {
		return Config{}, nil, err
	}
	c.Quarantine, err = parseList(top["quarantine"], parseQuarantine)
	return c, root, err
}

func isNull(node *yaml.Node) bool { return node == nil || node.ShortTag() == "!!null" }

func onlyDocument(text []byte) (root *yaml.Node, err error) {
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document yaml.Node
		err := decoder.Decode(&document)
		switch {
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			return nil, fmt.Errorf("not valid YAML (indent with spaces, and put a value that starts with @ in quotes): %w", err)
		case isNull(document.Content[0]): // a --- with nothing after it
		case root != nil:
			return nil, errorAt(document.Content[0], "a second document starts here, and the file may have only one")
		default:
			root = document.Content[0]
		}
	}
}

func resolved(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

// fieldsOf reads a mapping that may have the known keys. It returns those even with an error.
func fieldsOf(node *yaml.Node, what string, known ...string) (fields, error) {
	node = resolved(node)
	if node.Kind != yaml.MappingNode {
		return nil, errorAt(node, "%s must have keys with values: %s", what, strings.Join(known, ", "))
	}
	found := fields{}
	var first error
	for pair := range slices.Chunk(node.Content, 2) {
		var err error
		switch name := strings.ToLower(strings.TrimSpace(pair[0].Value)); {
		case !slices.Contains(known, name) && isNull(pair[1]) && node.Style&yaml.FlowStyle != 0:
			err = errorAt(pair[0], "%q is no key: between { and }, put a value with a comma in quotes, and a space after each colon", pair[0].Value)
		case !slices.Contains(known, name):
			err = errorAt(pair[0], "unknown key %q: %s can have %s", pair[0].Value, what, strings.Join(known, ", "))
		case found[name].key != nil:
			err = errorAt(pair[0], "%s is also given on line %d", name, found[name].key.Line)
		default:
			found[name] = field{pair[0], resolved(pair[1])}
		}
		if first == nil {
			first = err
		}
	}
	return found, first
}

// checkVersion takes a file without one for the first format.
func checkVersion(node *yaml.Node) error {
	if isNull(node) {
		return nil
	}
	version, err := strconv.ParseFloat(strings.TrimSpace(node.Value), 64)
	switch {
	case err != nil || version < 1:
		return errorAt(node, "version: want %d", Version)
	case version > Version:
		return errorAt(node, "format version %s is newer than this flakehunt reads (%d): upgrade it", node.Value, Version)
	}
	return nil
}

// texts reads one value, or a list of them.
func texts(node *yaml.Node, name string) ([]string, error) {
	items := []*yaml.Node{node}
	if node.Kind == yaml.SequenceNode {
		items = node.Content
	}
	var values []string
	for _, item := range items {
		item = resolved(item)
		if item.Kind != yaml.ScalarNode {
			return nil, errorAt(item, "%s: want text, in quotes if it has a colon or starts with [ or {", name)
		}
		if !isNull(item) {
			values = append(values, strings.TrimSpace(item.Value))
		}
	}
	return values, nil
}

// takesFlags matches a flag whose value is other flags or a command, such as -ldflags and -exec.
var takesFlags = regexp.MustCompile(`^--?(\w*flags|\w*exec)[= ]`)

// parseFlags reads a list with a flag or a value in each item, or one line as a shell would split it.
func parseFlags(node *yaml.Node) ([]string, error) {
	items, err := texts(node, "flags")
	if err != nil || len(items) == 0 {
		return nil, err
	}
	if node.Kind == yaml.ScalarNode {
		words, err := shellquote.Split(items[0])
		if err != nil {
			return nil, errorAt(node, "flags: %v", err)
		}
		return words, nil
	}
	var words []string
	for _, item := range items {
		name, value, spaced := strings.Cut(item, " ")
		if strings.Contains(item, " -") && !takesFlags.MatchString(item) {
			return nil, errorAt(node, "flags: %q looks like two flags: put a comma between them", item)
		}
		if spaced && strings.HasPrefix(name, "-") && !strings.Contains(name, "=") { // as in "-count 200"
			item = name + "=" + strings.TrimLeft(value, " =")
		}
		words = append(words, item)
	}
	return words, nil
}

func parseList[T any](list field, parseItem func(*yaml.Node) (T, error)) ([]T, error) {
	if isNull(list.value) {
		return nil, nil
	}
	if list.value.Kind != yaml.SequenceNode {
		return nil, errorAt(list.key, "%s: want a list, with a dash before each entry", list.key.Value)
	}
	var items []T
	for _, node := range list.value.Content {
		item, err := parseItem(node)
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	return items, nil
}

// text reads a key's one value, or "" if it has none.
func (f fields) text(name string) (string, error) {
	value := f[name].value
	switch {
	case isNull(value):
		return "", nil
	case value.Kind != yaml.ScalarNode:
		return "", errorAt(value, "%s: want one value, in quotes if it has a colon or starts with [ or {", name)
	}
	return strings.TrimSpace(value.Value), nil
}

// entryOf reads the keys that all entries have, and the texts of the further ones.
func entryOf(node *yaml.Node, further ...string) (s Selector, f fields, err error) {
	f, err = fieldsOf(node, "an entry", append([]string{"package", "test"}, further...)...)
	if err != nil {
		return s, nil, err
	}
	pkg, pkgErr := f.text("package")
	test, testErr := f.text("test")
	if err := errors.Join(pkgErr, testErr); err != nil {
		return s, nil, err
	}
	if pkg == "" || test == "" {
		return s, nil, errorAt(node, "an entry needs a package and a test, as in {package: ./cache, test: TestTTL}")
	}
	// The testing package makes the same change to a subtest's name.
	return Selector{Package: pkg, Test: strings.ReplaceAll(test, " ", "_"), Line: node.Line}, f, nil
}

func parseExemption(node *yaml.Node) (Exemption, error) {
	selector, f, err := entryOf(node, "without", "reason")
	if err != nil {
		return Exemption{}, err
	}
	e := Exemption{Selector: selector}
	if isNull(f["without"].value) {
		return e, errorAt(node, "an entry of tests needs without, as in without: [schedule]")
	}
	names, err := texts(f["without"].value, "without")
	if err != nil {
		return e, err
	}
	if e.Without, _, err = vary.ParseSources(strings.Join(names, ",")); err != nil {
		return e, errorAt(f["without"].key, "without: %v", err)
	}
	e.Reason, err = f.text("reason")
	return e, err
}

func parseQuarantine(node *yaml.Node) (Quarantine, error) {
	selector, f, err := entryOf(node, "owner", "until", "reason")
	if err != nil {
		return Quarantine{}, err
	}
	owner, ownerErr := f.text("owner")
	reason, reasonErr := f.text("reason")
	until, untilErr := f.text("until")
	if err := errors.Join(ownerErr, reasonErr, untilErr); err != nil {
		return Quarantine{}, err
	}
	if until == "" {
		return Quarantine{}, errorAt(node, "a quarantine needs its last day, as in until: 2027-03-01")
	}
	q := Quarantine{Selector: selector, Owner: owner, Reason: reason}
	if q.Until, err = ParseDay(until); err != nil {
		return q, errorAt(f["until"].key, "until: %v", err)
	}
	return q, nil
}

// dayLayouts are the spellings that cannot be read in two ways.
var dayLayouts = []string{
	"2006-1-2", "2006/1/2", "2006.1.2", "20060102", time.RFC3339, "2006-01-02T15:04:05", time.DateTime, "2006-01-02 15:04",
	"2 Jan 2006", "2 January 2006", "2-Jan-2006", "Jan 2 2006", "January 2 2006", "Jan 2, 2006", "January 2, 2006",
}

// ParseDay reads a date, and drops any time of day.
func ParseDay(text string) (time.Time, error) {
	for _, layout := range dayLayouts {
		if day, err := time.Parse(layout, text); err == nil {
			return time.Date(day.Year(), day.Month(), day.Day(), 0, 0, 0, 0, time.UTC), nil
		}
	}
	return time.Time{}, fmt.Errorf("%q is no day that can be read in only one way: want the year first, as in 2027-03-01", text)
}
