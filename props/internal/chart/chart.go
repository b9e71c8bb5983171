// Package chart draws step functions against their limits, in a terminal or as SVG.
// A world says what to draw; how it looks is decided here.
package chart

// A Panel is one plot. Its series share a unit.
type Panel struct {
	Title string // such as "All users: memory"
	Unit  string // such as "MB"
	// Steps says that X counts steps, not milliseconds.
	Steps bool
	// From and To bound X. Long stretches in which nothing changes are squeezed.
	From, To int64
	Series   []Series
	Marks    []Mark
}

// A Role says how a series is drawn.
type Role int

// The roles.
const (
	Load    Role = iota // filled; the loads of a panel are stacked
	Request             // stacked on the loads, in a colour of its own
	Limit               // a dashed line, such as a capacity, quota or guarantee
)

// A Series is a step function. It is zero before its first point.
type Series struct {
	Name   string
	Role   Role
	Points []Point // by ascending X
}

// A Point sets a series to Y from X on.
type Point struct {
	X int64
	Y float64
}

// A Mark labels a stretch of X, or an instant if To is no more than From.
type Mark struct {
	From, To int64
	Label    string
	// Violation tells a broken rule from an event, such as a preemption.
	Violation bool
}
