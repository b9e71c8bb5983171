package dirorder

import (
	"os"
	"slices"
	"testing"
)

func TestInOrder(t *testing.T) {
	dir, _ := os.Open(".")
	names, _ := dir.Readdirnames(-1)
	_ = slices.Equal(names, []string{"a", "b"}) // want "names is in the file system's order"
}

func TestOrderCannotMatter(t *testing.T) {
	dir, _ := os.Open(".")
	names, _ := dir.Readdirnames(-1)
	_ = slices.Equal(names, []string{"a"})
	slices.Sort(names)
	_ = slices.Equal(names, []string{"a", "b"})
}
