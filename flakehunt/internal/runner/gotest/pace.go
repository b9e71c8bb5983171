package gotest

import (
	"strings"
	"sync"
	"time"

	"github.com/snag/snag/flakehunt/internal/failure"
)

// How long a test may be silent. The first hang must leave no doubt, even on a
// loaded machine; once it is established, waiting as long again only costs time.
const (
	// DefaultFirstHangLimit applies to a test that has not hung before.
	DefaultFirstHangLimit = 10 * time.Second
	laterHangFloor        = time.Second
	shortHangFloor        = 500 * time.Millisecond
	unpacedHang           = 3 * time.Second // for a test that has hung and never finished
	hangFactor            = 10              // times the test's slowest finish
	// A test that hung this often and never finished gets no more runs.
	hangsBeforeLeavingOut = 5
)

// pace records how long each test of a package takes.
type pace struct {
	mu      sync.Mutex
	slowest map[string]time.Duration
	hangs   map[string]int
	// longest is the slowest finish of any test. A set-up that tests share falls to whichever runs first.
	longest    time.Duration
	firstLimit time.Duration
}

func newPace(firstLimit time.Duration) *pace {
	return &pace{slowest: map[string]time.Duration{}, hangs: map[string]int{}, firstLimit: firstLimit}
}

func (p *pace) learn(t *transcript, slowdown int, complete bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, test := range t.attempts {
		if test.outcome != 0 {
			p.slowest[test.name] = max(p.slowest[test.name], test.active/time.Duration(slowdown))
			p.longest = max(p.longest, p.slowest[test.name])
		}
	}
	if complete {
		p.slowest[failure.OutsideTests] = max(p.slowest[failure.OutsideTests], t.idle/time.Duration(slowdown))
	}
}

func (p *pace) hung(test string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.hangs[test]++
}

// limit is how long the test may be silent, or 0 if there is nothing to judge by.
func (p *pace) limit(test string, slowdown int, short bool) time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	slowest, known := p.slowest[test]
	// A subtest with a new name, such as one made from a random value, is no slower than its parent.
	for name := test; !known && strings.Contains(name, "/"); {
		name = name[:strings.LastIndexByte(name, '/')]
		slowest, known = p.slowest[name]
	}
	floor := p.firstLimit
	hung := p.hangs[test] > 0
	switch {
	case hung && !known:
		return unpacedHang
	case !known:
		return 0
	case hung && short:
		floor = shortHangFloor
	case hung:
		floor = laterHangFloor
	}
	return max(floor, p.beyond(slowest, slowdown))
}

// beyond is a time well past what a test with that slowest finish should need.
func (p *pace) beyond(slowest time.Duration, slowdown int) time.Duration {
	return max(slowest*hangFactor, 2*p.longest) * time.Duration(slowdown)
}

// usual is the longest silence that would not be strange for the test.
func (p *pace) usual(test string, slowdown int) time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.beyond(p.slowest[test], slowdown)
}

// alwaysHung lists the tests that only ever hang.
func (p *pace) alwaysHung() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	var tests []string
	for test, hangs := range p.hangs {
		if _, finished := p.slowest[test]; !finished && hangs >= hangsBeforeLeavingOut {
			tests = append(tests, test)
		}
	}
	return tests
}

func (p *pace) hasHung(test string) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.hangs[test] > 0
}
