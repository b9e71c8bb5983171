package fuzz

import (
	"testing"

	"github.com/snag/snag/props"
)

// fuzzWorld holds the reference to every rule of one world.
func fuzzWorld(f *testing.F, name string) {
	reference := props.Reference()
	reference.Supports = []string{name}
	props.Fuzz(f, reference)
}

func FuzzPlanWorld(f *testing.F) { fuzzWorld(f, "plan") }

func FuzzCapacityWorld(f *testing.F) { fuzzWorld(f, "capacity") }

func FuzzFairWorld(f *testing.F) { fuzzWorld(f, "fair") }

func FuzzQuotaWorld(f *testing.F) { fuzzWorld(f, "quota") }
