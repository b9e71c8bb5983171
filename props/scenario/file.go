package scenario

import (
	"bytes"
	"fmt"
	"io"
	"reflect"
	"strings"
	"unicode"

	"github.com/snag/snag/internal/textfile"
	"github.com/snag/snag/props/internal/schema"
)

const version = 1

type file struct {
	Version int64 `json:"version" snag:"default=1,keep"`
	Scenario
}

func (f *file) Validate() error {
	if f.Version != version {
		return &schema.FieldError{Key: "version", Err: fmt.Errorf("got %d; expected %d, the only version that this snag reads", f.Version, version)}
	}
	if err := worlds.checkOne(reflect.ValueOf(&f.Setup).Elem(), ""); err != nil {
		return err
	}
	world := f.World()
	for i := range f.Steps {
		if err := kinds.checkOne(reflect.ValueOf(&f.Steps[i]).Elem(), world); err != nil {
			return &schema.FieldError{Key: "steps", Item: i, Err: err}
		}
	}
	return f.checkCluster()
}

// Check returns the error that Parse would give for the scenario's file, without the line.
// A request that is merely invalid, such as an interval that ends before it starts, is no error.
func (s Scenario) Check() error { return schema.Validate(&file{version, s}) }

// Load reads a scenario file, which is YAML or JSON.
func Load(path string) (Scenario, error) {
	text, err := textfile.Read(path)
	if err != nil {
		return Scenario{}, err
	}
	return parse(path, text)
}

// Parse reads the contents of a scenario file. Its errors start with name and the line.
func Parse(name string, r io.Reader) (Scenario, error) {
	text, err := io.ReadAll(io.LimitReader(textfile.NewReader(r), textfile.MaxSize+1))
	if err != nil {
		return Scenario{}, fmt.Errorf("%s: %w", name, err)
	}
	if len(text) > textfile.MaxSize {
		return Scenario{}, fmt.Errorf("%s: larger than the limit of %d MiB", name, textfile.MaxSize>>20)
	}
	return parse(name, text)
}

func parse(name string, text []byte) (Scenario, error) {
	var f file
	if err := schema.Decode(name, text, &f); err != nil {
		return Scenario{}, err
	}
	f.Comment = headComment(text)
	return f.Scenario, nil
}

func headComment(text []byte) string {
	var lines []string
	for line := range bytes.Lines(bytes.TrimSpace(text)) {
		rest, ok := strings.CutPrefix(strings.TrimSpace(string(line)), "#")
		if !ok {
			break
		}
		lines = append(lines, strings.TrimRight(strings.Map(printable, strings.TrimPrefix(rest, " ")), " "))
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

// String returns the scenario's file.
func (s Scenario) String() string {
	var head strings.Builder
	for line := range strings.Lines(s.Comment) {
		head.WriteString(strings.TrimSpace("# "+strings.Map(printable, line)) + "\n")
	}
	return head.String() + schema.Encode(&file{version, s})
}

// printable blanks whatever could end a comment or drive a terminal.
func printable(r rune) rune {
	if !unicode.IsPrint(r) {
		return ' '
	}
	return r
}

// A Decimal is an exact number with four decimals: 12.5 is Decimal(125000).
type Decimal int64

// One is the Decimal 1, so 75*One is 75.
const One Decimal = schema.DecimalOne

// String writes the number without trailing zeros.
func (d Decimal) String() string { return schema.FormatNumber(int64(d), schema.Decimal) }

// MarshalJSON writes a plain JSON number.
func (d Decimal) MarshalJSON() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalJSON reads a JSON number, and refuses one that it would have to round.
func (d *Decimal) UnmarshalJSON(text []byte) error {
	n, err := schema.ParseNumber(string(text), schema.Decimal)
	*d = Decimal(n)
	return err
}
