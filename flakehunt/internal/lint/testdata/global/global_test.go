package global

import (
	"os"
	"testing"
)

var shared int

func TestLeaks(t *testing.T) {
	limit = 1                 // want "limit stays changed after this test; save it first"
	os.Args = []string{"cmd"} // want "os.Args stays changed"
	shared = 1
}

func TestResets(t *testing.T) {
	limit = 10
	verbose = false
}

func TestRestores(t *testing.T) {
	defer func(old int) { limit = old }(limit)
	limit = 1
	verbose = true
	verbose = false
}

func save() func() {
	old := limit
	return func() { limit = old }
}

func TestUsesAHelper(t *testing.T) {
	defer save()()
	limit = 1
}

func TestShadows(t *testing.T) {
	limit := 1
	limit = limit + 1
}

func TestConvention1(t *testing.T) { os.Stdin = os.Stderr }
func TestConvention2(t *testing.T) { os.Stdin = os.Stderr }
func TestConvention3(t *testing.T) { os.Stdin = os.Stderr }
