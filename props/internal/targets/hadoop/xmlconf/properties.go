package xmlconf

import (
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// A property is one key of a Hadoop configuration file, with its value as written.
type property struct {
	place
	text string
	// inOwnFile says that it comes from the scheduler's file, or from one that this includes.
	inOwnFile bool
	read      bool
}

// A draft is a <property> that is being read.
type draft struct {
	property
	final   bool
	unknown *element // the first child that Hadoop skips
}

// load adds a file's properties. Like Hadoop, it passes through elements that it does not know.
func (r *reader) load(root *element) { r.loadElement(root, nil, []string{filepath.Clean(root.file)}) }

// loadElement reads into the open property, if any. The chain lists the files that led to this one.
func (r *reader) loadElement(e *element, open *draft, chain []string) {
	switch {
	case e.name == "include":
		r.include(e, chain)
		return
	case e.name == "property" && open != nil:
		r.warn(e.place, "it is inside another <property>, so Hadoop loses the outer one, on line %d", open.line)
		fallthrough
	case e.name == "property":
		r.loadProperty(e, open, chain)
		return
	case open != nil:
		r.loadField(e, open)
	case e.name == "name":
		r.warn(e.place, "%.100q is not inside a <property> (letter case counts), so Hadoop ignores it", javaTrim(e.text))
	}
	for _, child := range e.children {
		r.loadElement(child, open, chain)
	}
}

func (r *reader) loadField(e *element, p *draft) {
	switch e.name {
	case "name":
		if p.name != "" && e.text != "" {
			r.warn(p.place, "Hadoop ignores it, since its <property> has a second <name>; each setting needs a <property> of its own")
		}
		if e.text != "" {
			p.name = javaTrim(e.text)
		}
	case "value":
		if e.text != "" {
			p.text, p.line = e.text, e.line
		}
	case "final":
		p.final = e.text == "true"
	case "description", "source", "tag":
	default:
		if p.unknown == nil {
			p.unknown = e
		}
	}
}

// loadProperty keeps the last value of a name, unless an earlier one is final.
func (r *reader) loadProperty(e *element, outer *draft, chain []string) {
	p := &draft{final: e.attributes["final"] == "true"}
	p.property = property{place: place{e.file, e.line, e.attributes["name"]}, text: e.attributes["value"], inOwnFile: chain[0] == filepath.Clean(r.path)}
	for _, field := range e.children {
		r.loadElement(field, p, chain)
	}
	if outer != nil {
		*outer = *p
		outer.unknown = nil
	}
	earlier := r.properties[p.name]
	finalAt, isFinal := r.final[p.name]
	matters := p.inOwnFile || isSchedulerKey(p.name)
	switch {
	case p.name == "" || p.text == "":
		if p.unknown != nil && matters {
			r.warn(p.unknown.place, "expected <name> and <value>; without both, Hadoop ignores this property")
		}
	case isFinal:
		if matters {
			r.warn(p.place, "ignored, since line %d of %s is final", finalAt.line, finalAt.file)
		}
	default:
		if earlier != nil && matters && earlier.file == p.file && javaTrim(earlier.text) != javaTrim(p.text) {
			r.warn(p.place, "also set on line %d; this later value wins", earlier.line)
		}
		r.properties[p.name], r.loaded = &p.property, append(r.loaded, &p.property)
	}
	if p.final && !isFinal {
		r.final[p.name] = p.place
	}
}

// maxIncludes bounds the work on files that include each other many times over.
const maxIncludes = 1000

// include loads the file that an xi:include names, or else its xi:fallback.
func (r *reader) include(e *element, chain []string) {
	href, hasHref := e.attributes["href"]
	if e.namespace == "xi" {
		r.fail(e.place, `not well-formed XML: the prefix xi is not declared; add xmlns:xi="http://www.w3.org/2001/XInclude" to <configuration>`)
	}
	if !hasHref || r.err != nil {
		return
	}
	path := r.findIncluded(e, href)
	r.includes++
	switch {
	case slices.Contains(chain, path):
		r.fail(e.place, "%s includes itself", path)
	case r.includes > maxIncludes:
		r.fail(e.place, "past the limit of %d included files", maxIncludes)
	}
	if r.err != nil {
		return
	}
	root, err := parseFile(path)
	fallback := slices.IndexFunc(e.children, func(child *element) bool { return child.name == "fallback" })
	switch {
	case err == nil:
		r.loadElement(root, nil, append(slices.Clip(chain), path))
	case errors.Is(err, fs.ErrNotExist) && fallback >= 0:
		r.loadElement(e.children[fallback], nil, chain)
	default:
		r.fail(e.place, "%v", err)
	}
}

// findIncluded looks in the configuration directory, which is on Hadoop's class path, and then beside the including file.
func (r *reader) findIncluded(e *element, href string) string {
	if address, err := url.Parse(href); err == nil && len(address.Scheme) > 1 {
		if address.Scheme != "file" || address.Host != "" && address.Host != "localhost" {
			r.fail(e.place, "%.200q is not a local file, and Snag fetches nothing; save it beside this file and include that", href)
		}
		href = address.Path + address.Opaque
	}
	if filepath.IsAbs(href) {
		return filepath.Clean(href)
	}
	onClassPath := filepath.Join(filepath.Dir(r.path), href)
	if _, err := os.Stat(onClassPath); err == nil {
		return onClassPath
	}
	return filepath.Join(filepath.Dir(e.file), href)
}

// get returns the first of the keys that is set, or nil, and marks them all as read.
func (r *reader) get(keys ...string) *value {
	var found *property
	for _, key := range slices.Backward(keys) {
		p := r.properties[key]
		if p != nil {
			p.read, found = true, p
		}
	}
	if found == nil {
		return nil
	}
	return newValue(found.place, r.expand(found))
}

var variable = regexp.MustCompile(`\$\{([^}$ ]+)\}`)

// Hadoop's bound on substitutions, and ours on what they may grow to.
const (
	maxSubstitutions = 20
	maxValueLength   = 1 << 20
)

// expand replaces each ${name} with its value. One that has none stays as it is.
func (r *reader) expand(p *property) string {
	text := p.text
	for range maxSubstitutions {
		at := variable.FindStringSubmatchIndex(text)
		if at == nil {
			return text
		}
		replacement, ok := r.lookUp(text[at[2]:at[3]])
		if !ok {
			return text
		}
		if strings.Contains(replacement, text[at[0]:at[1]]) {
			return p.text
		}
		text = text[:at[0]] + replacement + text[at[1]:]
		if len(text) > maxValueLength {
			break
		}
	}
	r.fail(p.place, "it takes %d or more substitutions of variables, or they grow past 1 MiB", maxSubstitutions)
	return p.text
}

// lookUp knows env.NAME, env.NAME-default (if unset), env.NAME:-default (if unset or empty) and properties.
func (r *reader) lookUp(name string) (string, bool) {
	if reference, ok := strings.CutPrefix(name, "env."); ok {
		envName, fallback, hasFallback := strings.Cut(reference, "-")
		replacesEmpty := hasFallback && strings.HasSuffix(envName, ":")
		if replacesEmpty {
			envName = strings.TrimSuffix(envName, ":")
		}
		text, isSet := os.LookupEnv(envName)
		if isSet && (text != "" || !replacesEmpty) {
			return text, true
		}
		if hasFallback {
			return fallback, true
		}
	}
	p := r.properties[name]
	if p == nil {
		return "", false
	}
	p.read = true
	return p.text, true
}
