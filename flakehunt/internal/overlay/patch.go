package overlay

import (
	"fmt"
	"io/fs"
	"maps"
	"math"
	"path"
	"regexp"
	"strconv"
	"strings"
)

// A patch changes one file of the standard library. Its replacement adds no line, so tracebacks stay true.
type patch struct {
	file string // under GOROOT/src
	// anchor must occur exactly once. A patch has either this or a pattern, which must match at least once.
	anchor  string
	pattern *regexp.Regexp
	// replacement has @ where the text that matched goes.
	replacement string
	// The first and last minor versions of Go that the patch is for.
	first, last int
}

func in(file, anchor, replacement string) patch {
	return patch{file: file, anchor: anchor, replacement: replacement, last: math.MaxInt}
}

func atEach(file string, pattern *regexp.Regexp, replacement string) patch {
	return patch{file: file, pattern: pattern, replacement: replacement, last: math.MaxInt}
}

func (p patch) since(minor int) patch { p.first = minor; return p }
func (p patch) until(minor int) patch { p.last = minor; return p }

func (p patch) apply(text string) (string, error) {
	replace := func(match string) string { return strings.ReplaceAll(p.replacement, "@", match) }
	if p.pattern != nil {
		if !p.pattern.MatchString(text) {
			return "", fmt.Errorf("%s has no match for %q", p.file, p.pattern)
		}
		return p.pattern.ReplaceAllStringFunc(text, replace), nil
	}
	count := strings.Count(text, p.anchor)
	if count != 1 {
		return "", fmt.Errorf("%s holds %q %d times, not once", p.file, p.anchor, count)
	}
	return strings.Replace(text, p.anchor, replace(p.anchor), 1), nil
}

// imports lists, by package, the declarations of the runtime's hooks that its patches use.
type imports map[string][]string

// A patchSet goes in whole or not at all.
type patchSet struct {
	patches []patch
	imports imports
}

// join makes one set of several.
func join(sets ...patchSet) patchSet {
	joined := patchSet{imports: imports{}}
	for _, set := range sets {
		joined.patches = append(joined.patches, set.patches...)
		for pkg, declarations := range set.imports {
			joined.imports[pkg] = append(joined.imports[pkg], declarations...)
		}
	}
	return joined
}

// library is a standard library with the patches applied so far.
type library struct {
	stock   fs.FS
	minor   int               // 26 for Go 1.26
	patched map[string]string // by path under GOROOT/src
}

var versionConstant = regexp.MustCompile(`(?m)^const Version = (\d+)`)

func openLibrary(stock fs.FS) (*library, error) {
	const versionFile = "internal/goversion/goversion.go"
	text, err := fs.ReadFile(stock, versionFile)
	if err != nil {
		return nil, err
	}
	match := versionConstant.FindSubmatch(text)
	if match == nil {
		return nil, fmt.Errorf("%s names no version", versionFile)
	}
	minor, err := strconv.Atoi(string(match[1]))
	return &library{stock: stock, minor: minor, patched: map[string]string{}}, err
}

// apply leaves the library as it was if any patch does not fit.
func (l *library) apply(set patchSet) error {
	files := maps.Clone(l.patched)
	for _, p := range set.patches {
		if l.minor < p.first || l.minor > p.last {
			continue
		}
		if _, ok := files[p.file]; !ok {
			text, err := fs.ReadFile(l.stock, p.file)
			if err != nil {
				return err
			}
			files[p.file] = string(text)
		}
		text, err := p.apply(files[p.file])
		if err != nil {
			return err
		}
		files[p.file] = text
	}
	for pkg, declarations := range set.imports {
		name := pkg + "/flakehunt_imports.go"
		if files[name] == "" {
			files[name] = fmt.Sprintf("package %s\n\nimport _ \"unsafe\"\n", path.Base(strings.TrimSuffix(pkg, "/v2")))
		}
		for _, declaration := range declarations {
			hook, _, _ := strings.Cut(strings.Fields(declaration)[1], "(")
			files[name] += fmt.Sprintf("\n//go:linkname %s runtime.%[1]s\n%s\n", hook, declaration)
		}
	}
	l.patched = files
	return nil
}
