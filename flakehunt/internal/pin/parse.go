package pin

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

const wantPin = "want the lines that 'flakehunt pin' writes, such as version: 1, dir: ../plan and run: ^TestQuota$"

// parse also returns the line of each field.
func parse(text []byte) (Pin, map[string]int, error) {
	fields, err := onlyMapping(text)
	if err != nil {
		return Pin{}, nil, err
	}
	var p Pin
	var problems []error
	lines := map[string]int{}
	for pair := range slices.Chunk(fields, 2) {
		key, name := pair[0], strings.ToLower(pair[0].Value)
		if lines[name] != 0 {
			problems = append(problems, fmt.Errorf("line %d: %s is also given on line %d", key.Line, name, lines[name]))
		} else if err := p.set(name, pair[1]); err != nil {
			problems = append(problems, fmt.Errorf("line %d: %w", key.Line, err))
		}
		lines[name] = key.Line
	}
	switch {
	case p.Version > Version: // comes first, since a newer format may have new fields
		return p, nil, fmt.Errorf("format version %d is newer than this flakehunt reads (%d): upgrade it", p.Version, Version)
	case len(problems) > 0:
		return p, nil, problems[0]
	case p.Version < 1 || p.Dir == "":
		return p, nil, errors.New("a pin needs a version and a dir; " + wantPin)
	}
	return p, lines, nil
}

// onlyMapping returns the keys and values, alternating, of a file with one YAML document.
func onlyMapping(text []byte) ([]*yaml.Node, error) {
	var mapping *yaml.Node
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document yaml.Node
		err := decoder.Decode(&document)
		switch {
		case errors.Is(err, io.EOF) && mapping == nil:
			return nil, errors.New("the file is empty; " + wantPin)
		case errors.Is(err, io.EOF):
			return mapping.Content, nil
		case err != nil:
			return nil, fmt.Errorf("not valid YAML: %w", err)
		}
		root := document.Content[0]
		switch {
		case root.ShortTag() == "!!null": // a --- with nothing after it
		case mapping != nil:
			return nil, fmt.Errorf("line %d: a second pin starts here; put each in a file of its own", root.Line)
		case root.Kind != yaml.MappingNode:
			return nil, fmt.Errorf("line %d: this is not a pin; %s", root.Line, wantPin)
		default:
			mapping = root
		}
	}
}

func (p *Pin) set(name string, value *yaml.Node) error {
	texts := map[string]*string{"dir": &p.Dir, "run": &p.Run, "with": &p.With, "hang": &p.Hang}
	lists := map[string]*[]string{"flags": &p.Flags, "args": &p.Args}
	var err error
	var want string
	switch {
	case name == "version":
		err, want = value.Decode(&p.Version), "a whole number"
	case texts[name] != nil:
		err, want = value.Decode(texts[name]), "text, in quotes if it starts with [ or {"
	case lists[name] != nil:
		err, want = value.Decode(lists[name]), "a list, such as [-short, -tags=slow]"
	default:
		return fmt.Errorf("a pin has no field %q; want version, dir, run, with, hang, flags or args", name)
	}
	if err != nil {
		return fmt.Errorf("%s: want %s", name, want)
	}
	return nil
}
