package failure

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/snag/snag/flakehunt/internal/srcfile"
)

// Frame is one call on a stack.
type Frame struct {
	Function string
	Line     srcfile.Line
}

// stack is a goroutine in a dump, or one part of a race report.
type stack struct {
	header  string
	frames  []Frame // innermost first
	creator Frame
}

var (
	frameLine  = regexp.MustCompile(`^\s+(\S.*\.(?:go|s)):(\d+)(?: \+0x[0-9a-f]+)?(?: fp=.*)?$`)
	arguments  = regexp.MustCompile(`\([^()]*\)$| in goroutine \d+$`)
	closure    = regexp.MustCompile(`(\.(func|gowrap|deferwrap)?\d+|-range\d+|\[\.\.\.\])+`)
	goroutine  = regexp.MustCompile(`^goroutine \d+ [^\[]*\[([^\]]+)\]`)
	testInName = regexp.MustCompile(`\.((?:Test|Fuzz|Example)[\pL\pN_]*)`)
)

// parseStacks reads the stacks that follow each line for which header returns some text.
func parseStacks(text string, header func(line string) string) []stack {
	var stacks []stack
	previous := ""
	for line := range strings.Lines(text) {
		line = strings.TrimRight(line, "\r\n")
		h, parts := header(line), frameLine.FindStringSubmatch(line)
		if h != "" {
			stacks = append(stacks, stack{header: h})
		} else if parts != nil && len(stacks) > 0 {
			number, _ := strconv.Atoi(parts[2])
			function, created := strings.CutPrefix(arguments.ReplaceAllString(strings.TrimSpace(previous), ""), "created by ")
			frame, last := Frame{function, srcfile.Line{File: parts[1], Number: number}}, &stacks[len(stacks)-1]
			if created {
				last.creator = frame
			} else if last.creator.Function == "" {
				last.frames = append(last.frames, frame)
			}
		}
		previous = line
	}
	return stacks
}

// parseGoroutines reads a dump; each header is the goroutine's state.
func parseGoroutines(dump string) []stack {
	stacks := parseStacks(dump, func(line string) string {
		parts := goroutine.FindStringSubmatch(line)
		if parts != nil {
			return parts[1]
		}
		return ""
	})
	// A signal that finds an idle thread lists it first, as goroutine 0.
	return slices.DeleteFunc(stacks, func(s stack) bool { return s.header == "idle" })
}

func (s stack) own(tree *srcfile.Tree) []Frame {
	return slices.DeleteFunc(slices.Clone(s.frames), func(f Frame) bool { return !tree.Owns(f.Line.File) })
}

func (s stack) calls(prefix string) bool {
	return slices.ContainsFunc(s.frames, func(f Frame) bool { return strings.HasPrefix(f.Function, prefix) })
}

// tests lists the names on the stack that could be tests or suite methods, outermost first.
func (s stack) tests() []string {
	var names []string
	for _, frame := range slices.Backward(append(slices.Clone(s.frames), s.creator)) {
		for _, parts := range testInName.FindAllStringSubmatch(frame.Function[strings.LastIndexByte(frame.Function, '/')+1:], -1) {
			names = append(names, parts[1])
		}
	}
	return names
}

// name is the frame's function without closure numbers, which unrelated edits change.
func (f Frame) name() string {
	function := closure.ReplaceAllString(f.Function, "")
	// An inlined closure is named after its caller too, and inlining differs between builds.
	return function[strings.LastIndexByte(function, '.')+1:]
}
