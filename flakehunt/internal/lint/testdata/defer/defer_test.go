package deferred

import (
	"os"
	"testing"
)

type server struct{ url string }

func (server) Close() {}

func TestClosesEarly(t *testing.T) {
	s, dir := server{}, "dir"
	defer s.Close()         // want "this runs before the parallel subtests that use s; use t.Cleanup"
	defer os.RemoveAll(dir) // want "that use dir"
	for range 2 {
		t.Run("", func(t *testing.T) {
			t.Parallel()
			t.Log(s.url, dir)
		})
	}
}

func TestGroupWaits(t *testing.T) {
	s := server{}
	defer s.Close()
	t.Run("group", func(t *testing.T) {
		t.Run("", func(t *testing.T) {
			t.Parallel()
			t.Log(s.url)
		})
	})
}

func TestUsedOnlyBeforePausing(t *testing.T) {
	s := server{}
	defer s.Close()
	t.Run("serial", func(t *testing.T) { t.Log(s.url) })
	t.Run("parallel", func(t *testing.T) {
		t.Log(s.url)
		t.Parallel()
		own := server{}
		defer own.Close()
	})
}
