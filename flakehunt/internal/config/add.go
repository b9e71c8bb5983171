package config

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"

	"github.com/snag/snag/internal/cli"
	"github.com/snag/snag/internal/textfile"
)

// AddQuarantine writes entries into the file, which it makes if there is none. Every line that is there stays as it is.
func AddQuarantine(file string, entries []Quarantine) error {
	text, err := textfile.Read(file)
	if errors.Is(err, fs.ErrNotExist) {
		text, err = fmt.Appendf(nil, "version: %d\n", Version), nil
	}
	if err != nil {
		return err
	}
	changed, err := withEntries(string(text), entries)
	if err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	return cli.WriteReport(file, nil, func(w io.Writer) error {
		_, err := io.WriteString(w, changed)
		return err
	})
}

func withEntries(text string, entries []Quarantine) (string, error) {
	before, root, err := parse([]byte(text))
	if err != nil {
		return "", err
	}
	if strings.ContainsAny(strings.ReplaceAll(text, "\r\n", ""), "\r\u0085\u2028\u2029") { // YAML counts these as line ends too
		return "", errors.New("it has line ends other than LF and CRLF; save it with those")
	}
	var items []string
	for _, entry := range entries {
		item, err := entry.inOneLine()
		if err != nil {
			return "", err
		}
		items = append(items, item)
	}
	// Each line keeps its own ending. New ones end as the first does.
	lines := strings.Split(strings.TrimSuffix(text, "\n"), "\n")
	ending := ""
	if strings.HasSuffix(lines[0], "\r") {
		ending = "\r"
	}
	changed := strings.Join(insertItems(lines, ending, root, items), "\n") + "\n"
	after, _, err := parse([]byte(changed))
	if err != nil || len(after.Quarantine) != len(before.Quarantine)+len(entries) {
		return "", fmt.Errorf("its layout leaves no place for new entries; add these to quarantine by hand:\n  - %s", strings.Join(items, "\n  - "))
	}
	return changed, nil
}

func (q Quarantine) inOneLine() (string, error) {
	item := &yaml.Node{Kind: yaml.MappingNode, Style: yaml.FlowStyle}
	for _, pair := range [][2]string{{"package", q.Package}, {"test", q.Test}, {"owner", q.Owner}, {"until", q.Until.Format(time.DateOnly)}, {"reason", q.Reason}} {
		value := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: strings.Join(strings.Fields(pair[1]), " ")}
		if pair[0] == "until" {
			value.Tag = "" // a date needs no quotes
		}
		if value.Value != "" {
			item.Content = append(item.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: pair[0]}, value)
		}
	}
	line, err := yaml.Dump(item, yaml.WithLineWidth(-1))
	return strings.TrimSpace(string(line)), err
}

// insertItems puts the items after the last entry of quarantine, or at the start of a list in brackets.
func insertItems(lines []string, ending string, root *yaml.Node, items []string) []string {
	asBlock := func(indent int) (block []string) {
		for _, item := range items {
			block = append(block, strings.Repeat(" ", indent)+"- "+item+ending)
		}
		return block
	}
	var pairs []*yaml.Node
	if root != nil {
		pairs = root.Content
	}
	for i := 0; i < len(pairs); i += 2 {
		key, list := pairs[i], pairs[i+1]
		switch {
		case !strings.EqualFold(key.Value, "quarantine"):
			continue
		case isNull(list):
			return slices.Insert(lines, key.Line, asBlock(key.Column+1)...)
		case list.Style&yaml.FlowStyle != 0:
			opening, rest, _ := strings.Cut(lines[list.Line-1], "[")
			if len(list.Content) > 0 {
				rest = ", " + rest
			}
			lines[list.Line-1] = opening + "[" + strings.Join(items, ", ") + rest
			return lines
		}
		end := len(lines)
		if i+2 < len(pairs) {
			end = pairs[i+2].Line - 1
		}
		for isBlankOrComment(lines[end-1]) { // those belong to what follows
			end--
		}
		return slices.Insert(lines, end, asBlock(strings.Index(lines[list.Line-1], "-"))...)
	}
	return slices.Concat(lines, []string{"quarantine:" + ending}, asBlock(2))
}

func isBlankOrComment(line string) bool {
	line = strings.TrimSpace(line)
	return line == "" || strings.HasPrefix(line, "#")
}
