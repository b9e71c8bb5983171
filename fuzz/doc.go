// Package fuzz holds Snag's native fuzz targets. `make fuzz` runs them all; to run one:
//
//	go test -fuzz '^FuzzPlanWorld$' -fuzztime 100000x ./fuzz
//
// `snag pin fuzz/testdata/fuzz/FuzzPlanWorld/NAME` turns a crasher of one of the worlds into a regression.
package fuzz
