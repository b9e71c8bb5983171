package vary

import (
	"fmt"
	"path"
	"time"
)

// Kind is what happens at a site. The hooks use the same names.
type Kind string

// The kinds of site.
const (
	MapRange   Kind = "range"  // a map's iteration starts
	MapLayout  Kind = "layout" // a map or another hashed structure is made
	SelectPick Kind = "select"
	RandDraw   Kind = "rand" // a global draw, or a generator seeded from the clock
	ClockRead  Kind = "clock"
	ZoneRead   Kind = "zone"
	ProcsRead  Kind = "cpu"
	Go         Kind = "go"     // a goroutine starts
	Timer      Kind = "timer"  // a timer or sleep ends
	Before     Kind = "before" // just before a channel, lock or wait-group operation
	After      Kind = "after"  // just after one, or after a go statement
)

// Delayable reports whether the schedule source can make such a site late.
func (k Kind) Delayable() bool { return k == Go || k == Timer || k == Before || k == After }

// Site is a line of the user's code at which a hook acts.
type Site struct {
	Kind Kind
	File string // only its base name identifies the site
	Line int
}

func (s Site) String() string { return fmt.Sprintf("%s@%s:%d", s.Kind, path.Base(s.File), s.Line) }

// Delay makes one pass through a site late.
type Delay struct {
	Site
	Hit  int // which of a test's passes through the site, from 1
	By   time.Duration
	Test string // the one test or subtest that it applies to; "" is each. Not part of -with.
}

func (d Delay) String() string {
	hit := ""
	if d.Hit > 1 {
		hit = fmt.Sprintf("#%d", d.Hit)
	}
	return fmt.Sprintf("%v%s+%s", d.Site, hit, formatDuration(d.By))
}
