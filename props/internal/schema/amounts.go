package schema

import (
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// A field tagged amounts is a slice of structs that hold a name and then a number. Its file form is a mapping.

// amountField describes the number that goes with a resource's name.
func amountField(name string) *field {
	f := &field{key: name, max: 1<<63 - 1}
	if name == string(Memory) || name == string(Vcores) {
		f.unit = Unit(name)
	}
	return f
}

func (d *decoder) amounts(node *yaml.Node, v reflect.Value, f *field) error {
	if node.Kind != yaml.MappingNode {
		return d.mismatch(node, v.Type(), f)
	}
	for pair := range slices.Chunk(node.Content, 2) {
		if pair[0].Kind != yaml.ScalarNode || hint(pair[0].Value) != "" {
			return d.errorAt(pair[0], "got %s%s; expected the name of a resource", quote(pair[0].Value), hint(pair[0].Value))
		}
		name, item := strings.ToLower(strings.TrimSpace(pair[0].Value)), reflect.New(v.Type().Elem()).Elem()
		item.Field(0).SetString(name)
		d.path = append(d.path, name)
		if err := d.value(pair[1], item.Field(1), amountField(name)); err != nil {
			return err
		}
		d.path = d.path[:len(d.path)-1]
		v.Set(reflect.Append(v, item))
	}
	return nil
}

func amountsNode(v reflect.Value) node {
	mapping := node{brackets: "{}"}
	for i := range v.Len() {
		item := v.Index(i)
		mapping.members = append(mapping.members, node{key: yamlString(item.Field(0).String()), scalar: FormatNumber(item.Field(1).Int(), Count)})
	}
	return mapping
}

func (w walker) amounts(v reflect.Value, path []string) {
	for i := range v.Len() {
		name := v.Index(i).Field(0).String()
		w.part(v.Index(i).Field(1), amountField(name), w.extend(path, name))
	}
}
