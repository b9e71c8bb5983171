package vary

import (
	"fmt"
	"hash/fnv"
	"path"
	"slices"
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
	ProcsRead  Kind = "procs"  // GOMAXPROCS is read
	Go         Kind = "go"     // a goroutine starts
	Timer      Kind = "timer"  // a timer or sleep ends
	Before     Kind = "before" // just before a channel, lock or wait-group operation
	After      Kind = "after"  // just after one, or after a go statement
)

// The kinds of site that came after the first release.
const (
	StreamRead   Kind = "read"    // from a socket or a pipe
	PortRelease  Kind = "release" // a listener that only found a free port is closed
	PoolGet      Kind = "pool"
	Collection   Kind = "collect"
	DirRead      Kind = "dir"
	EnvRead      Kind = "env"
	FileCreate   Kind = "create" // the umask applies
	CoarseRead   Kind = "coarse" // a read of a clock with a resolution
	FileTimeRead Kind = "modtime"
	ProgramWrite Kind = "program" // an executable file is opened for writing
)

// laterKinds are numbered in multiples of laterKindUnit, which leaves the ids and seeds of the others as they are.
var laterKinds = []Kind{StreamRead, PortRelease, PoolGet, Collection, DirRead, EnvRead, FileCreate, CoarseRead, FileTimeRead, ProgramWrite}

const laterKindUnit = 1 << 24

// kinds gives each kind the number that the hooks know it by. The numbers and their count go
// into the seeds of each site, so pins depend on them.
var kinds = []Kind{MapRange, MapLayout, SelectPick, RandDraw, ClockRead, ZoneRead, ProcsRead, Go, Timer, Before, After}

// Number is the kind's number in the hooks.
func (k Kind) Number() int {
	if slices.Contains(laterKinds, k) {
		return (slices.Index(laterKinds, k) + 1) * laterKindUnit
	}
	return slices.Index(kinds, k)
}

// KindNumbered is the inverse of Number.
func KindNumbered(number int) (kind Kind, known bool) {
	if number > 0 && number%laterKindUnit == 0 && number/laterKindUnit <= len(laterKinds) {
		return laterKinds[number/laterKindUnit-1], true
	}
	if number < 0 || number >= len(kinds) {
		return "", false
	}
	return kinds[number], true
}

// Delayable reports whether the schedule source can make such a site late.
func (k Kind) Delayable() bool { return k == Go || k == Timer || k == Before || k == After }

// Site is a line of the user's code at which a hook acts.
type Site struct {
	Kind Kind
	File string // only its base name identifies the site
	Line int
}

func (s Site) String() string { return fmt.Sprintf("%s@%s:%d", s.Kind, path.Base(s.File), s.Line) }

// ID is the number that the hooks know the site by.
func (s Site) ID() uint32 {
	return hashName(path.Base(s.File)) + uint32(s.Line*len(kinds)+s.Kind.Number())
}

// hashName is the hash that the hooks take of the names of files and tests.
func hashName(name string) uint32 {
	h := fnv.New32a()
	_, _ = h.Write([]byte(name))
	return h.Sum32()
}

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
