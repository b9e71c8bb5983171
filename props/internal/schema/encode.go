package schema

import (
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// lineWidth is where a value stops being written on one line.
const lineWidth = 110

// A node is a value as it will be written: a scalar, a mapping or a list.
type node struct {
	key      string // set on the members of a mapping
	scalar   string
	brackets string // "{}", "[]", or empty for a scalar
	members  []node
}

// Encode writes a struct as YAML that Decode reads back. The struct's own
// members get a line per key or item; what lies deeper stays on one line if it fits.
func Encode[T any](value *T) string {
	var out strings.Builder
	for _, member := range toNode(reflect.ValueOf(value), &field{}).members {
		member.write(&out, "", "", 2)
	}
	return out.String()
}

// Inline writes a value as one line of YAML.
func Inline[T any](value *T) string {
	return toNode(reflect.ValueOf(value), &field{}).inline()
}

func toNode(v reflect.Value, f *field) node {
	switch v.Kind() {
	case reflect.Pointer:
		return toNode(v.Elem(), f)
	case reflect.Int64:
		return node{scalar: FormatNumber(v.Int(), f.unit)}
	case reflect.Bool:
		return node{scalar: strconv.FormatBool(v.Bool())}
	case reflect.String:
		return node{scalar: yamlString(v.String())}
	case reflect.Slice:
		if f.amounts {
			return amountsNode(v)
		}
		list := node{brackets: "[]"}
		for i := range v.Len() {
			list.members = append(list.members, toNode(v.Index(i), f))
		}
		return list
	}
	mapping, short := node{brackets: "{}"}, false
	for _, inner := range layoutOf(v.Type()).fields {
		held := v.FieldByIndex(inner.index)
		if !inner.usedIn(v) || inner.optional && !inner.keep && isDefault(held, inner) {
			continue
		}
		member := toNode(held, inner)
		member.key, short = inner.key, inner.short
		mapping.members = append(mapping.members, member)
	}
	// The short form is for optional remarks such as a want; a kept field stays spelled out.
	if short && len(mapping.members) == 1 && !f.keep {
		return node{scalar: mapping.members[0].scalar}
	}
	return mapping
}

func isDefault(v reflect.Value, f *field) bool {
	if v.Kind() == reflect.Slice {
		return v.Len() == 0
	}
	return reflect.DeepEqual(v.Interface(), f.fallback.Interface())
}

var (
	plainWord = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_.-]*$`)
	keywords  = []string{"null", "true", "false", "yes", "no", "on", "off", "y", "n"}
)

func yamlString(text string) string {
	if plainWord.MatchString(text) && !slices.Contains(keywords, strings.ToLower(text)) {
		return text
	}
	return strconv.Quote(text)
}

func (n node) inline() string {
	if n.brackets == "" {
		return n.scalar
	}
	parts := make([]string, len(n.members))
	for i, member := range n.members {
		parts[i] = member.inline()
		if member.key != "" {
			parts[i] = member.key + ": " + parts[i]
		}
	}
	return n.brackets[:1] + strings.Join(parts, ", ") + n.brackets[1:]
}

// write puts the node after lead, and its further lines after indent.
// The first spread levels are written as blocks even if they would fit on a line.
func (n node) write(out *strings.Builder, lead, indent string, spread int) {
	head := lead
	if n.key != "" {
		head += n.key + ": "
	}
	line := head + n.inline()
	if len(n.members) == 0 || spread <= 0 && len(line) <= lineWidth {
		out.WriteString(line + "\n")
		return
	}
	if n.key != "" {
		out.WriteString(strings.TrimRight(head, " ") + "\n")
		indent += "  "
		lead = indent
	}
	for _, member := range n.members {
		if n.brackets == "[]" {
			member.write(out, lead+"- ", indent+"  ", spread-1)
		} else {
			member.write(out, lead, indent, 0)
		}
		lead = indent
	}
}
