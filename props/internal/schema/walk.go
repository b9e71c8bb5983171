package schema

import (
	"reflect"
	"strconv"
)

// A Part is one field or list item somewhere inside a value.
type Part struct {
	Key   string        // of the field, or of the list that holds the item
	Unit  Unit          // of a number
	Value reflect.Value // settable
	field *field
}

// Number points to the part's value, or is nil if that is not a number.
func (p Part) Number() *int64 {
	if p.Value.Kind() != reflect.Int64 {
		return nil
	}
	return (*int64)(p.Value.Addr().UnsafePointer())
}

// Min is the least that a number may be.
func (p Part) Min() int64 { return p.field.min }

// Default is what leaving the part out of a file means. It is invalid for a part that must be given.
func (p Part) Default() reflect.Value {
	if !p.field.optional || p.field.fallback.Type() != p.Value.Type() {
		return reflect.Value{}
	}
	return p.field.fallback
}

// Words lists what a string may be; nil means anything.
func (p Part) Words() []string { return p.field.oneOf }

// Walk visits every part in use, parents first, in the order of a file.
func Walk[T any](value *T, visit func(Part)) {
	walker{visit: func(part Part, _ []string) { visit(part) }}.inside(reflect.ValueOf(value), nil, nil)
}

// WalkPaths is Walk with each part's keys and item numbers, counted from 1. The path is reused.
func WalkPaths[T any](value *T, visit func(Part, []string)) {
	walker{visit: visit, paths: true}.inside(reflect.ValueOf(value), nil, nil)
}

type walker struct {
	visit func(Part, []string)
	paths bool
}

func (w walker) part(v reflect.Value, f *field, path []string) {
	w.visit(Part{Key: f.key, Unit: f.unit, Value: v, field: f}, path)
	w.inside(v, f, path)
}

func (w walker) inside(v reflect.Value, f *field, path []string) {
	switch v.Kind() {
	case reflect.Pointer:
		if v.Elem().Kind() == reflect.Struct {
			w.inside(v.Elem(), f, path)
		} else if !v.IsNil() {
			w.part(v.Elem(), f, path)
		}
	case reflect.Slice:
		if f != nil && f.amounts {
			w.amounts(v, path)
			return
		}
		for i := range v.Len() {
			w.part(v.Index(i), f, w.extend(path, strconv.Itoa(i+1)))
		}
	case reflect.Struct:
		for _, inner := range layoutOf(v.Type()).fields {
			held := v.FieldByIndex(inner.index)
			if inner.usedIn(v) && (held.Kind() != reflect.Pointer || !held.IsNil()) {
				w.part(held, inner, w.extend(path, inner.key))
			}
		}
	}
}

func (w walker) extend(path []string, name string) []string {
	if !w.paths {
		return nil
	}
	return append(path, name)
}

// Clone returns a copy that shares no memory with the value.
func Clone[T any](value T) T {
	detach(reflect.ValueOf(&value).Elem())
	return value
}

func detach(v reflect.Value) {
	switch v.Kind() {
	case reflect.Pointer:
		if !v.IsNil() {
			fresh := reflect.New(v.Type().Elem())
			fresh.Elem().Set(v.Elem())
			detach(fresh.Elem())
			v.Set(fresh)
		}
	case reflect.Slice:
		if !v.IsNil() {
			fresh := reflect.MakeSlice(v.Type(), v.Len(), v.Len())
			reflect.Copy(fresh, v)
			for i := range fresh.Len() {
				detach(fresh.Index(i))
			}
			v.Set(fresh)
		}
	case reflect.Struct:
		for i := range v.NumField() {
			detach(v.Field(i))
		}
	}
}

// ClearUnused zeroes the fields that have lost their meaning, as Decode would.
func ClearUnused[T any](value *T) {
	Walk(value, func(part Part) {
		held := reflect.Indirect(part.Value)
		if held.Kind() == reflect.Struct {
			for _, f := range layoutOf(held.Type()).fields {
				if !f.usedIn(held) {
					held.FieldByIndex(f.index).SetZero()
				}
			}
		}
	})
}
