//go:build ignore

package testing

// The state that tests share, other than variables. A piece of state is named "KIND NAME", as in probe.State.

import (
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
)

type fhSavedState struct {
	// values holds the environment, the working directory and the files, by state.
	values     map[string]string
	goroutines map[string]string
	objects    map[string][]fhObject // by variable
	gcPercent  int
}

// fhSaveState turns the collector off, so that the saved addresses keep their objects until undo.
func fhSaveState() *fhSavedState {
	s := &fhSavedState{values: fhReadValues(), goroutines: fhGoroutineCreators(), gcPercent: debug.SetGCPercent(-1)}
	s.objects = fhSaveVariables(fhProbe.symbols)
	return s
}

const fhIsDirectory, fhIsFile = "d", "f"

// fhReadValues looks at files only in the run's own temporary directory, where undoing a change harms nothing.
func fhReadValues() map[string]string {
	const mostValues, largestFile = 5000, 1 << 20
	values := map[string]string{}
	for _, entry := range os.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		values["environment "+name] = value
	}
	values["directory "], _ = os.Getwd()
	if fhProbe.temp == "" {
		return values
	}
	filepath.Walk(fhProbe.temp, func(path string, info os.FileInfo, err error) error {
		state := "file " + strings.TrimPrefix(path, fhProbe.temp+"/")
		switch {
		case len(values) > mostValues:
			return filepath.SkipAll
		case err != nil || path == fhProbe.temp:
		case info.IsDir():
			values[state] = fhIsDirectory
		case info.Mode().IsRegular() && info.Size() <= largestFile:
			text, _ := os.ReadFile(path)
			values[state] = fhIsFile + string(text)
		}
		return nil
	})
	return values
}

// fhGoroutineCreators gives the line of each goroutine's go statement. It leaves out those of tests.
func fhGoroutineCreators() map[string]string {
	dump, creators := make([]byte, 4<<20), map[string]string{}
	for _, stack := range strings.Split(string(dump[:runtime.Stack(dump, true)]), "\n\n") {
		goroutine, _, _ := strings.Cut(stack, " [")
		_, creator, _ := strings.Cut(stack, "\ncreated by ")
		lines := strings.Split(creator, "\n")
		if len(lines) > 1 && !strings.HasPrefix(creator, "testing.") {
			creators[goroutine], _, _ = strings.Cut(strings.TrimSpace(lines[1]), " +0x")
		}
	}
	return creators
}

func (s *fhSavedState) changes() (changed []string) {
	for variable, objects := range s.objects {
		if slices.ContainsFunc(objects, fhObject.changed) {
			changed = append(changed, "variable "+variable)
		}
	}
	now := fhReadValues()
	for _, state := range slices.AppendSeq(slices.Collect(maps.Keys(now)), maps.Keys(s.values)) {
		before, existed := s.values[state]
		after, exists := now[state]
		if before != after || existed != exists {
			changed = append(changed, state)
		}
	}
	for goroutine, creator := range fhGoroutineCreators() {
		if s.goroutines[goroutine] == "" {
			changed = append(changed, "goroutine "+creator)
		}
	}
	slices.Sort(changed)
	return slices.Compact(changed)
}

// sum changes whenever the state does.
func (s *fhSavedState) sum(state string) (sum uint64) {
	add := func(bytes []byte) {
		for _, b := range bytes {
			sum = sum*1099511628211 + uint64(b) + 1
		}
	}
	switch kind, name, _ := strings.Cut(state, " "); kind {
	case "variable":
		for _, object := range s.objects[name] {
			add(object.read())
		}
	case "goroutine":
		return uint64(runtime.NumGoroutine())
	default:
		value, exists := fhReadValues()[state]
		if exists {
			add([]byte("=" + value))
		}
	}
	return sum
}

func (s *fhSavedState) undo(states []string) {
	for _, state := range states {
		kind, name, _ := strings.Cut(state, " ")
		value, existed := s.values[state]
		switch path := filepath.Join(fhProbe.temp, name); {
		case kind == "variable":
			for _, object := range s.objects[name] {
				object.restore()
			}
		case kind == "environment" && existed:
			os.Setenv(name, value)
		case kind == "environment":
			os.Unsetenv(name)
		case kind == "directory":
			os.Chdir(value)
		case kind != "file" || fhProbe.temp == "" || !filepath.IsLocal(name):
		case !existed:
			os.RemoveAll(path)
		case value == fhIsDirectory:
			os.MkdirAll(path, 0o700)
		default:
			os.WriteFile(path, []byte(value[len(fhIsFile):]), 0o600)
		}
	}
	debug.SetGCPercent(s.gcPercent)
}
