// Package regressions holds minimized scenarios and pinned flakes, and the tests that replay them.
//
// A new file needs no code. Every scenario must pass on the reference, and one
// that is named after a fault must also fail on that fault.
package regressions
