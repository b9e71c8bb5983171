// Package schema reads, writes, copies and walks the structs of a scenario,
// guided by their tags, so that a world declares its parts and nothing else.
//
// A field's key is its json tag. Its snag tag is a comma-separated list of:
//
//	instant, duration, memory, vcores, id, decimal, percent
//	           what an int64 holds; without one it is a plain count
//	amounts    a list of named numbers, written as a mapping
//	optional   may be left out, meaning zero; so may pointers, slices and bools
//	default=V  may be left out, meaning V
//	keep       written even when it has its default
//	min=V      anything less makes a bad file, as does anything above max=V
//	oneof=a|b  the words that a string may be
//	when=W     used only while the struct's first field is the word W
//	short      a bare value stands for a mapping with only this field
//	key=K      the key in files, for a field that JSON leaves out
//	line       receives the line on which the struct starts
//
// Fields are int64s, strings, bools, structs, or pointers to or slices of
// those. Embedded structs are flattened. A struct that has the method
// Validate() error is checked with it.
package schema

import (
	"fmt"
	"math"
	"reflect"
	"strings"
	"sync"
)

// A Unit says what a number measures.
type Unit string

// The units. Decimal and Percent are stored in ten-thousandths.
const (
	Count    Unit = ""
	Instant  Unit = "instant"
	Duration Unit = "duration"
	Memory   Unit = "memory"
	Vcores   Unit = "vcores"
	ID       Unit = "id"
	Decimal  Unit = "decimal"
	Percent  Unit = "percent"
)

// DecimalOne is how a Decimal or Percent stores 1.
const DecimalOne = 10_000

type field struct {
	key      string
	index    []int
	unit     Unit
	optional bool
	keep     bool
	short    bool
	amounts  bool
	min, max int64
	oneOf    []string
	when     string
	fallback reflect.Value
}

type layout struct {
	fields []*field
	line   []int // index of the field that receives the line, if any
}

var layouts sync.Map

func layoutOf(t reflect.Type) *layout {
	if known, ok := layouts.Load(t); ok {
		return known.(*layout)
	}
	l := &layout{}
	for _, declared := range reflect.VisibleFields(t) {
		if declared.Tag.Get("snag") == "line" {
			l.line = declared.Index
		} else {
			f := newField(declared)
			if f != nil {
				l.fields = append(l.fields, f)
			}
		}
	}
	layouts.Store(t, l)
	return l
}

// newField returns nil for a field that files do not hold.
func newField(declared reflect.StructField) *field {
	f := &field{index: declared.Index, min: math.MinInt64, max: math.MaxInt64, fallback: reflect.Zero(declared.Type)}
	f.key, _, _ = strings.Cut(declared.Tag.Get("json"), ",")
	kind := declared.Type.Kind()
	f.optional = kind == reflect.Pointer || kind == reflect.Slice || kind == reflect.Bool
	for option := range strings.SplitSeq(declared.Tag.Get("snag"), ",") {
		if err := f.apply(option, declared.Type); err != nil {
			panic(fmt.Sprintf("schema: tag of %s: %v", declared.Name, err))
		}
	}
	if f.key == "" || f.key == "-" {
		return nil
	}
	return f
}

func (f *field) apply(option string, t reflect.Type) (err error) {
	name, value, _ := strings.Cut(option, "=")
	switch name {
	case "":
	case "instant", "duration", "memory", "vcores", "id", "decimal":
		f.unit = Unit(name)
	case "percent":
		f.unit, f.min, f.max = Percent, 0, 100*DecimalOne
	case "optional":
		f.optional = true
	case "keep":
		f.keep = true
	case "short":
		f.short = true
	case "amounts":
		f.amounts = true
	case "key":
		f.key = value
	case "when":
		f.when = value
	case "oneof":
		f.oneOf = strings.Split(value, "|")
	case "min":
		f.min, err = ParseNumber(value, f.unit)
	case "max":
		f.max, err = ParseNumber(value, f.unit)
	case "default":
		f.optional, f.fallback = true, reflect.New(t).Elem()
		err = f.setScalar(f.fallback, value)
	default:
		err = fmt.Errorf("unknown option %q", name)
	}
	return err
}

// usedIn reports whether the field has a meaning in the struct, as it stands.
func (f *field) usedIn(parent reflect.Value) bool {
	return f.when == "" || parent.Field(0).String() == f.when
}

// setScalar reads text into an int64, string or bool.
func (f *field) setScalar(v reflect.Value, text string) error {
	switch v.Kind() {
	case reflect.Int64:
		n, err := ParseNumber(text, f.unit)
		if err != nil {
			return err
		}
		v.SetInt(n)
	case reflect.Bool:
		switch fold(text) {
		case "true", "yes", "on":
			v.SetBool(true)
		case "false", "no", "off":
			v.SetBool(false)
		default:
			return fmt.Errorf("got %s; expected true or false", quote(text))
		}
	case reflect.String:
		v.SetString(text)
		for _, word := range f.oneOf {
			if fold(word) == fold(text) {
				v.SetString(word)
			}
		}
	default:
		panic("schema: cannot hold a " + v.Type().String())
	}
	return f.checkScalar(v)
}

var separators = strings.NewReplacer("-", "", "_", "", " ", "")

// fold makes max_period, maxPeriod and Max-Period the same word.
func fold(word string) string {
	return separators.Replace(strings.ToLower(strings.TrimSpace(word)))
}

// quote shows users' text in a message, cut to a readable length.
func quote(text string) string {
	runes := []rune(text)
	if len(runes) > 40 {
		text = string(runes[:40]) + "…"
	}
	return fmt.Sprintf("%q", text)
}

// Either lists words as "a, b or c".
func Either(words []string) string {
	if len(words) < 2 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:len(words)-1], ", ") + " or " + words[len(words)-1]
}
