package schema

import (
	"fmt"
	"reflect"
	"slices"

	"go.yaml.in/yaml/v4"
)

// A FieldError lets a Validate method blame one field, so that the message gets that field's line.
type FieldError struct {
	Key  string
	Item int // which item, when the field is a list
	Err  error
}

func (e *FieldError) Error() string { return e.Key + ": " + e.Err.Error() }

func (e *FieldError) find(parent *yaml.Node, long *longList) *yaml.Node {
	node := valueOf(parent, e.Key)
	if long != nil && node == long.node && e.Item < len(long.lines) {
		return &yaml.Node{Line: long.lines[e.Item]}
	}
	if node.Kind == yaml.SequenceNode && e.Item < len(node.Content) {
		return node.Content[e.Item]
	}
	return node
}

// Validate makes the checks of Decode on a value that came from no file.
func Validate[T any](value *T) error {
	return validate(reflect.ValueOf(value), &field{})
}

func validate(v reflect.Value, f *field) error {
	switch v.Kind() {
	case reflect.Pointer:
		if v.IsNil() {
			return nil
		}
		return validate(v.Elem(), f)
	case reflect.Slice:
		for i := range v.Len() {
			if err := validate(v.Index(i), f); err != nil {
				return err
			}
		}
		return nil
	case reflect.Struct:
		for _, inner := range layoutOf(v.Type()).fields {
			held := v.FieldByIndex(inner.index)
			if !inner.usedIn(v) || inner.optional && inner.fallback.IsZero() && held.IsZero() {
				continue
			}
			if err := validate(held, inner); err != nil {
				return fmt.Errorf("%s: %w", inner.key, err)
			}
		}
		return validateSelf(v)
	}
	return f.checkScalar(v)
}

func validateSelf(v reflect.Value) error {
	if checked, ok := reflect.TypeAssert[interface{ Validate() error }](v.Addr()); ok {
		return checked.Validate()
	}
	return nil
}

func (f *field) checkScalar(v reflect.Value) error {
	switch {
	case v.Kind() == reflect.Int64 && v.Int() < f.min:
		return fmt.Errorf("%s is out of range; expected at least %s", FormatNumber(v.Int(), f.unit), FormatNumber(f.min, f.unit))
	case v.Kind() == reflect.Int64 && v.Int() > f.max:
		return fmt.Errorf("%s is out of range; expected at most %s", FormatNumber(v.Int(), f.unit), FormatNumber(f.max, f.unit))
	case f.oneOf != nil && !slices.Contains(f.oneOf, v.String()):
		return fmt.Errorf("got %s; expected %s", quote(v.String()), Either(f.oneOf))
	}
	return nil
}
