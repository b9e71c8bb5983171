package report

// State is something that the tests of one process share.
type State struct {
	Kind StateKind `json:"kind"`
	// Name is a variable's, a file's path below the temporary directory, or the line that started a goroutine.
	Name string `json:"name,omitempty"`
	// Package is the import path of a variable's package.
	Package string `json:"package,omitempty"`
}

// StateKind is what sort of thing a State is.
type StateKind string

// The kinds of state. A variable's includes all that it points to.
const (
	VariableState    StateKind = "variable"
	EnvironmentState StateKind = "environment"
	DirectoryState   StateKind = "directory"
	FileState        StateKind = "file"
	GoroutineState   StateKind = "goroutine"
)

func (s State) String() string {
	switch s.Kind {
	case VariableState:
		return "the variable " + s.Name + " of " + s.Package
	case EnvironmentState:
		return "the environment variable " + s.Name
	case DirectoryState:
		return "the working directory"
	case FileState:
		return "the file $TMPDIR/" + s.Name
	}
	return "the goroutine from " + s.Name
}

// StatesInWords names each state.
func StatesInWords(states []State) []string {
	words := make([]string, len(states))
	for i, state := range states {
		words[i] = state.String()
	}
	return words
}
