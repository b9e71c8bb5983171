package model

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestDivide(t *testing.T) {
	none := math.Inf(1)
	for name, c := range map[string]struct {
		portions []Portion
		want     []float64
	}{
		"by weight":               {[]Portion{{1, 0, none}, {3, 0, none}}, []float64{25, 75}},
		"a minimum comes first":   {[]Portion{{1, 40, none}, {3, 0, none}}, []float64{40, 60}},
		"a maximum leaves more":   {[]Portion{{1, 0, none}, {3, 0, 30}, {1, 0, none}}, []float64{35, 30, 35}},
		"maxima leave some over":  {[]Portion{{1, 0, 10}, {1, 0, 20}}, []float64{10, 20}},
		"minima are all kept":     {[]Portion{{1, 70, none}, {1, 60, none}}, []float64{70, 60}},
		"no weight, only minimum": {[]Portion{{0, 10, none}, {1, 0, none}}, []float64{10, 90}},
	} {
		assert.InDeltaSlice(t, c.want, Divide(100, c.portions), 1e-9, "%s: the parts of 100", name)
	}
}

func TestSiblingsAreWhereTwoPathsPart(t *testing.T) {
	m := Model{Names: []string{"root", "root.a", "root.b", "root.a.c", "root.b.d", "root.a.e", "root.f"}, Parents: []int{-1, 0, 0, 1, 2, 1, 0}}
	for leaves, want := range map[[2]int][2]int{{3, 5}: {3, 5}, {3, 4}: {1, 2}, {4, 5}: {2, 1}, {6, 3}: {6, 1}} {
		a, b := m.Siblings(leaves[0], leaves[1])
		assert.Equal(t, want, [2]int{a, b}, "%s and %s", m.Names[leaves[0]], m.Names[leaves[1]])
	}
}
