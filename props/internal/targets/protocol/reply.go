package protocol

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"

	"github.com/snag/snag/internal/cli"
	"github.com/snag/snag/props/internal/schema"
	"github.com/snag/snag/props/internal/world"
	"github.com/snag/snag/props/internal/worlds/catalog"
	"github.com/snag/snag/props/scenario"
	"github.com/snag/snag/props/target"
)

// A status is a reply that belongs to no kind of step.
type status struct {
	OK          bool   `json:"ok,omitempty"`
	Error       string `json:"error,omitempty"`
	Unsupported string `json:"unsupported,omitempty"`
}

// An answer is any reply but the greeting, as it was read.
type answer struct {
	status
	target.Reply

	line []byte
}

// check refuses an answer that lacks what the step asks for.
func (a answer) check(w *world.World, step scenario.Step) error {
	// A missing amount would otherwise read as zero, and be reported as a wrong load.
	if step.Load != nil && (!bytes.Contains(a.line, []byte(`"memory"`)) || !bytes.Contains(a.line, []byte(`"vcores"`))) {
		return errors.New(`expected both amounts, as in {"memory":0,"vcores":0}`)
	}
	return w.Answers(step, a.Reply)
}

// likelyMistake explains to a newcomer why a line is not a reply.
func likelyMistake(line []byte, err error) string {
	text := strings.TrimSpace(string(line))
	wrongType, isJSON := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case text == "":
		return "expected a JSON object; is each reply followed by two newlines?"
	case isJSON && wrongType.Field == "":
		return `expected a JSON object, such as {"verdict":"accepted"}, and no other JSON value`
	case isJSON:
		field := wrongType.Field[strings.LastIndex(wrongType.Field, ".")+1:]
		return fmt.Sprintf("%q is a JSON %s, but must be %s", field, wrongType.Value, describeType(wrongType.Type))
	case !strings.HasPrefix(text, "{"):
		return "expected a JSON object; stdout is for replies only, so write logs to stderr"
	case strings.HasPrefix(text, "{'"):
		return "JSON has double quotes; in Python, print json.dumps(reply)"
	case !strings.HasSuffix(text, "}"):
		return "the object does not end on this line; write each reply on one line, without indentation"
	}
	return "this is not JSON: " + err.Error()
}

func describeType(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Int, reflect.Int64:
		return "a whole number within 64 bits, without quotes or a decimal point"
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	case reflect.Slice:
		return "an array"
	}
	return "an object"
}

func quote(line []byte) string {
	const longest = 200
	if len(line) > longest {
		return "`" + cli.Printable(strings.ToValidUTF8(string(line[:longest]), "")) + "`…"
	}
	return "`" + cli.Printable(string(line)) + "`"
}

// readGreeting returns what a target supports. It warns of names that it does
// not know, since a misspelt limit would let in scenarios that the target fails.
func readGreeting(line []byte, program string, warnings io.Writer) (target.Capabilities, error) {
	var greeting struct {
		target.Capabilities
		Protocol int    `json:"protocol"`
		Error    string `json:"error"`
	}
	refuse := func(mistake string) (target.Capabilities, error) {
		return target.Capabilities{}, fmt.Errorf("the target %s greeted with %s; %s (see docs/protocol.md)", program, quote(line), mistake)
	}
	if err := json.Unmarshal(line, &greeting); err != nil {
		return refuse(likelyMistake(line, err))
	}
	worlds := catalog.Names()
	if !slices.ContainsFunc(greeting.Supports, func(name string) bool { return slices.Contains(worlds, name) }) {
		return refuse(`expected {"name":"…","supports":[…]}, which lists ` + schema.Either(worlds))
	}
	warn := func(problem string) {
		fmt.Fprintf(warnings, "warning: the target's greeting has an %s\n", cli.Printable(problem))
	}
	strict := json.NewDecoder(bytes.NewReader(line))
	strict.DisallowUnknownFields()
	if err := strict.Decode(&greeting); err != nil {
		warn(strings.TrimPrefix(err.Error(), "json: "))
	}
	for _, problem := range catalog.Worlds.UnknownNames(greeting.Capabilities) {
		warn(problem)
	}
	if greeting.Name == "" {
		greeting.Name = program
	}
	greeting.Name = cli.Printable(greeting.Name)
	return greeting.Capabilities, nil
}
