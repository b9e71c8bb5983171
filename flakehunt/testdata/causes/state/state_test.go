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
		t.Error("verbose is on")
	}
}

func TestPlainOutput(t *testing.T) {
	if colour && wide {
		t.Error("the line is too long")
	}
}

func TestOpen(t *testing.T) { database = map[string]int{"rows": 1} } // blame TestQuery test-order TestOpen

func TestQuery(t *testing.T) {
	if database["rows"] != 1 {
		t.Error("no rows")
	}
}

func TestRegister(t *testing.T) {
	if registered["metric"] {
		t.Fatal("registered twice")
	}
	registered["metric"] = true // blame TestRegister repeat
}

func TestLoadsEverything(t *testing.T) {
	sink = make([]byte, 1<<30) // blame TestLoadsEverything memory
	sink = nil
}

func TestVerbose(t *testing.T) { verbose = true } // blame TestQuietByDefault test-order TestVerbose
func TestColour(t *testing.T)  { colour = true }  // blame TestPlainOutput test-order TestColour TestWide
func TestWide(t *testing.T)    { wide = true }    // blame TestPlainOutput test-order TestColour TestWide

var level int

func TestRestores(t *testing.T) {
	level++
	t.Cleanup(func() { level-- })
	if level != 1 {
		t.Errorf("level %d", level)
	}
}
