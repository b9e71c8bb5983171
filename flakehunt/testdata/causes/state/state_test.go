package state

import "testing"

var (
	verbose, colour, wide bool
	database              map[string]int
	registered            = map[string]bool{}
	sink                  []byte
)

func TestQuietByDefault(t *testing.T) {
	if verbose {
		t.Error("verbose is on") // blame TestQuietByDefault test-order TestVerbose
	}
}

func TestPlainOutput(t *testing.T) {
	if colour && wide {
		t.Error("the line is too long") // blame TestPlainOutput test-order TestColour TestWide
	}
}

func TestOpen(t *testing.T) { database = map[string]int{"rows": 1} }

func TestQuery(t *testing.T) {
	if database["rows"] != 1 {
		t.Error("no rows") // blame TestQuery test-order TestOpen
	}
}

func TestRegister(t *testing.T) {
	if registered["metric"] {
		t.Fatal("registered twice") // blame TestRegister repeat
	}
	registered["metric"] = true
}

func TestLoadsEverything(t *testing.T) {
	sink = make([]byte, 1<<30) // blame TestLoadsEverything memory
	sink = nil
}

func TestVerbose(t *testing.T) { verbose = true }
func TestColour(t *testing.T)  { colour = true }
func TestWide(t *testing.T)    { wide = true }

var level int

func TestRestores(t *testing.T) {
	level++
	t.Cleanup(func() { level-- })
	if level != 1 {
		t.Errorf("level %d", level)
	}
}
