// Package goflags reads the flags of a pasted `go test` line, and selects tests as the testing package does.
package goflags

import (
	"errors"
	"flag"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// DefaultTimeout is `go test`'s; a test binary has none of its own.
const DefaultTimeout = 10 * time.Minute

// Flags are the user's build and test flags.
type Flags struct {
	Dir       string // -C
	Run, Skip string
	Timeout   time.Duration
	Race      bool
	Shuffle   string
	Vet       string
	Exec      string
	Overlay   string
	CPU       string
	// CoverProfile is the file for the coverage of all runs together.
	CoverProfile string
	Args         []string // after -args
	Ignored      []string // flags that would write files or change only go test's own output

	build, test []string // "-name=value", passed on as they are
}

var (
	buildSwitches = []string{"a", "asan", "buildvcs", "cover", "linkshared", "modcacherw", "msan", "trimpath"}
	buildValues   = []string{
		"asmflags", "buildmode", "compiler", "covermode", "coverpkg", "gccgoflags", "gcflags",
		"installsuffix", "ldflags", "mod", "modfile", "pgo", "pkgdir", "tags", "toolexec",
	}
	ignoredValues = []string{
		"blockprofile", "blockprofilerate", "cpuprofile", "memprofile", "memprofilerate",
		"mutexprofile", "mutexprofilefraction", "outputdir", "trace",
	}
)

// Register adds the flags to a set. They have no usage text: -h refers to `go help test`.
func (f *Flags) Register(set *flag.FlagSet) {
	set.StringVar(&f.Dir, "C", "", "")
	set.StringVar(&f.Run, "run", "", "")
	set.StringVar(&f.Skip, "skip", "", "")
	set.DurationVar(&f.Timeout, "timeout", DefaultTimeout, "")
	set.BoolVar(&f.Race, "race", false, "use the race detector in every run")
	set.StringVar(&f.Shuffle, "shuffle", "off", "")
	set.StringVar(&f.Vet, "vet", "", "")
	set.StringVar(&f.Exec, "exec", "", "")
	set.StringVar(&f.Overlay, "overlay", "", "")
	set.StringVar(&f.CoverProfile, "coverprofile", "", "write the coverage of all runs together to `FILE`")
	set.StringVar(&f.CPU, "cpu", "", "")
	keep := func(list *[]string, name string) func(string) error {
		return func(value string) error { *list = append(*list, "-"+name+"="+value); return nil }
	}
	for _, name := range buildSwitches {
		set.BoolFunc(name, "", keep(&f.build, name))
	}
	for _, name := range buildValues {
		set.Func(name, "", keep(&f.build, name))
	}
	for _, name := range ignoredValues {
		set.Func(name, "", keep(&f.Ignored, name))
	}
	set.BoolFunc("artifacts", "", keep(&f.Ignored, "artifacts"))
	set.BoolFunc("short", "", keep(&f.test, "short"))
	set.BoolFunc("fullpath", "", keep(&f.test, "fullpath"))
	set.Func("parallel", "", func(value string) error {
		if n, err := strconv.Atoi(value); err != nil || n < 1 {
			return errors.New("want a whole number from 1")
		}
		return keep(&f.test, "parallel")(value)
	})
	for _, name := range []string{"v", "x", "work", "benchmem", "test.paniconexit0"} {
		set.BoolFunc(name, "", func(string) error { return nil })
	}
	for _, name := range []string{"bench", "benchtime", "fuzz", "fuzztime", "fuzzminimizetime", "list"} {
		set.Func(name, "", func(string) error { return errors.New("flakehunt runs only tests, examples and fuzz seeds") })
	}
	registerPrefixed(set)
}

// binaryFlags are the flags that `go test` also takes as the test binary spells them, such as -test.run.
var binaryFlags = slices.Concat(ignoredValues, []string{
	"artifacts", "bench", "benchmem", "benchtime", "count", "cpu", "failfast", "fullpath", "fuzz", "fuzzminimizetime",
	"fuzztime", "list", "parallel", "run", "short", "shuffle", "skip", "timeout", "v",
})

func registerPrefixed(set *flag.FlagSet) {
	for _, name := range binaryFlags {
		plain := set.Lookup(name)
		if plain == nil {
			continue
		}
		setPlain := func(value string) error { return set.Set(name, value) }
		if value, ok := plain.Value.(interface{ IsBoolFlag() bool }); ok && value.IsBoolFlag() {
			set.BoolFunc("test."+name, "", setPlain)
		} else {
			set.Func("test."+name, "", setPlain)
		}
	}
}

// CutArgs takes -args and all that follows it off a command line. Flags such as -test.run
// stay on it: as arguments of the binary they would override those that a hunt sets.
func (f *Flags) CutArgs(args []string) []string {
	cut := slices.IndexFunc(args, func(arg string) bool { return arg == "-args" || arg == "--args" })
	if cut < 0 {
		return args
	}
	kept := slices.Clone(args[:cut])
	for rest := args[cut+1:]; len(rest) > 0; {
		if rest[0] == "--" {
			f.Args = append(f.Args, rest...)
			break
		}
		length := selectionFlagLength(rest)
		if length == 0 {
			f.Args, rest = append(f.Args, rest[0]), rest[1:]
		} else {
			kept, rest = append(kept, rest[:length]...), rest[length:]
		}
	}
	return kept
}

// selectionFlagLength is the number of words at the start of args that set a
// flag of the test binary that a hunt also sets or depends on.
func selectionFlagLength(args []string) int {
	name, _, hasValue := strings.Cut(strings.Replace(args[0], "--test.", "-test.", 1), "=")
	switch name {
	case "-test.v":
		return 1
	case "-test.run", "-test.skip", "-test.count", "-test.cpu", "-test.shuffle", "-test.timeout":
		if hasValue {
			return 1
		}
		return min(2, len(args))
	}
	return 0
}

// Inherit takes from GOFLAGS the flags that `go test -c` does not compile in, unless
// the command line gave them, and then checks the result.
func (f *Flags) Inherit(set *flag.FlagSet, goflags string) error {
	given := map[string]bool{}
	set.Visit(func(f *flag.Flag) { given[f.Name] = true })
	words, err := splitQuoted(goflags)
	if err != nil {
		return fmt.Errorf("GOFLAGS: %w", err)
	}
	for _, word := range words {
		name, value, hasValue := strings.Cut(strings.TrimPrefix(strings.TrimLeft(word, "-"), "test."), "=")
		if !hasValue {
			value = "true"
		}
		inherited := []string{"run", "skip", "timeout", "race", "shuffle", "exec", "overlay", "cpu", "short", "fullpath", "parallel"}
		if slices.Contains(inherited, name) && !given[name] {
			if err := set.Set(name, value); err != nil {
				return fmt.Errorf("GOFLAGS: %s: %w", word, err)
			}
		}
	}
	return f.check()
}

func (f *Flags) check() error {
	if _, err := strconv.ParseInt(f.Shuffle, 10, 64); err != nil && f.Shuffle != "on" && f.Shuffle != "off" {
		return fmt.Errorf("-shuffle=%s: want on, off or a seed", f.Shuffle)
	}
	if _, err := parsePattern(f.Run); err != nil {
		return fmt.Errorf("-run: %w", err)
	}
	if _, err := parsePattern(f.Skip); err != nil {
		return fmt.Errorf("-skip: %w", err)
	}
	if _, err := splitQuoted(f.Exec); err != nil {
		return fmt.Errorf("-exec: %w", err)
	}
	return nil
}

// ExecWords returns the program of -exec and its arguments.
func (f *Flags) ExecWords() []string {
	words, _ := splitQuoted(f.Exec) // Inherit has checked it
	return words
}

// splitQuoted splits as the go command does, which is not as a shell does: a backslash
// is an ordinary character, and so is a quote anywhere but at the start of a word.
func splitQuoted(text string) ([]string, error) {
	const spaces = " \t\r\n"
	var words []string
	for text = strings.TrimLeft(text, spaces); text != ""; text = strings.TrimLeft(text, spaces) {
		if text[0] == '"' || text[0] == '\'' {
			word, rest, closed := strings.Cut(text[1:], text[:1])
			if !closed {
				return nil, fmt.Errorf("a %c is never closed", text[0])
			}
			words, text = append(words, word), rest
			continue
		}
		end := strings.IndexAny(text+" ", spaces)
		words, text = append(words, text[:end]), text[end:]
	}
	return words, nil
}

// Build returns the flags for `go test -c`.
func (f *Flags) Build() []string {
	flags := slices.Clone(f.build)
	if f.CoverProfile != "" {
		flags = append(flags, "-cover")
	}
	if f.Race {
		flags = append(flags, "-race")
	}
	if f.Overlay != "" {
		flags = append(flags, "-overlay="+f.Overlay)
	}
	return flags
}

// List returns the build flags that decide which files and packages there are.
func (f *Flags) List() []string {
	return slices.DeleteFunc(f.Build(), func(word string) bool {
		name, _, _ := strings.Cut(word, "=")
		return !slices.Contains([]string{"-tags", "-mod", "-modfile", "-overlay", "-race"}, name)
	})
}

// Binary returns the test flags that every run of a binary gets unchanged.
func (f *Flags) Binary() []string {
	var flags []string
	for _, word := range f.test {
		flags = append(flags, "-test."+word[1:])
	}
	if f.CPU != "" {
		flags = append(flags, "-test.cpu="+f.CPU)
	}
	return flags
}

// Words returns the flags that a replay must repeat: all but -C, -run, -shuffle and -args.
func (f *Flags) Words() []string {
	var words []string
	for _, word := range slices.Concat(f.Build(), f.test) {
		name, value, _ := strings.Cut(word, "=")
		if value == "true" && !slices.Contains(buildValues, name[1:]) {
			word = name
		}
		words = append(words, word)
	}
	for _, valued := range [][2]string{{"skip", f.Skip}, {"cpu", f.CPU}, {"exec", f.Exec}, {"vet", f.Vet}} {
		if valued[1] != "" {
			words = append(words, "-"+valued[0]+"="+valued[1])
		}
	}
	if f.Timeout != DefaultTimeout {
		words = append(words, "-timeout="+f.Timeout.String())
	}
	return words
}

// HasArg reports whether the words after -args set the named flag.
func (f *Flags) HasArg(name string) bool {
	return slices.ContainsFunc(f.Args, func(arg string) bool {
		arg, _, _ = strings.Cut(strings.TrimLeft(arg, "-"), "=")
		return arg == name
	})
}
