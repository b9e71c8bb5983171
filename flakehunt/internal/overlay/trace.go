package overlay

import (
	"net"
	"slices"
	"strconv"
	"strings"
	"unique"

	"github.com/snag/snag/flakehunt/internal/probe"
	"github.com/snag/snag/flakehunt/internal/vary"
)

// RecordMark starts a line that the hooks wrote into the test's output.
const RecordMark = "\x16~"

// Limits on what one trace keeps.
const maxVisits, maxAddresses = 100_000, 1000

// Trace is what the hooks saw in one run.
type Trace struct {
	Visits []vary.Visit
	// Reads are the clock reads up to the step, in order.
	Reads []vary.Visit
	// Crashed is the test that a panicking or exiting goroutine descended from, traced or not.
	Crashed string
	// Interleaving is what the scheduler reported, under the interleave source.
	Interleaving Interleaving
	// Repetitions are there if the job asked for them.
	Repetitions []Repetition
	// Probe is what a probed run reported, traced or not.
	Probe probe.Observed

	index                   map[visitKey]int
	bound, listened, dialed []string
	listeners               []string // top-level tests
	uses                    []use
}

type visitKey struct {
	test string
	site vary.Site
}

// Add takes one record, without its mark and newline. It ignores what is not one.
func (t *Trace) Add(record string) {
	fields := strings.Split(record, "\t")
	switch tag := fields[0]; {
	case tag == "visit" && len(fields) == 9:
		t.visit(fields)
	case tag == "read" && len(fields) == 4 && len(t.Reads) < maxVisits:
		t.Reads = append(t.Reads, vary.Visit{Test: fields[1], Site: site(vary.ClockRead, fields[2], fields[3])})
	case tag == "ran" && len(fields) == 6:
		t.addTestTrace(fields)
	case tag == "left" && len(fields) == 2:
		t.openRepetition().LeftBy = intern(fields[1])
	case tag == "clean" && len(fields) == 2:
		t.openRepetition().Clean = true
	case tag == "probe" && len(fields) == 4:
		t.Probe.Add(fields[2], fields[3])
	case tag == "uses" && len(fields) == 6 && len(t.uses) < maxVisits:
		t.uses = append(t.uses, use{test: intern(fields[1]), what: intern(fields[2]), name: intern(fields[3]), file: intern(fields[4])})
	case tag == "crash" && len(fields) == 2:
		t.Crashed = fields[1]
	case tag == "bind" && len(fields) == 3:
		t.bound, t.listeners = remember(t.bound, fields[2]), remember(t.listeners, vary.TopLevel(fields[1]))
	case tag == "listen" && len(fields) == 3:
		t.listened = remember(t.listened, port(fields[2]))
	case tag == "dial" && len(fields) == 3 && !slices.Contains(t.listened, port(fields[2])) && len(t.listened) < maxAddresses:
		t.dialed = remember(t.dialed, fields[2])
	default:
		t.Interleaving.add(fields)
	}
}

func (t *Trace) visit(fields []string) {
	number, _ := strconv.Atoi(fields[6])
	hits, _ := strconv.Atoi(fields[7])
	kind, known := vary.KindNumbered(number)
	if !known || hits < 1 {
		return
	}
	key := visitKey{intern(fields[1]), site(kind, fields[2], fields[3])}
	if i, ok := t.index[key]; ok {
		t.Visits[i].Hits = max(t.Visits[i].Hits, hits)
		return
	}
	if len(t.Visits) == maxVisits {
		return
	}
	if t.index == nil {
		t.index = map[visitKey]int{}
	}
	t.index[key] = len(t.Visits)
	t.Visits = append(t.Visits, vary.Visit{
		Site: key.site, Test: key.test, Hits: hits, Lock: fields[8] != "", Caller: site("", fields[4], fields[5]),
	})
}

func site(kind vary.Kind, file, line string) vary.Site {
	number, _ := strconv.Atoi(line)
	return vary.Site{Kind: kind, File: intern(file), Line: number}
}

// intern also lets go of the record that the text was cut from.
func intern(text string) string { return unique.Make(text).Value() }

func remember(list []string, address string) []string {
	if len(list) == maxAddresses || slices.Contains(list, address) {
		return list
	}
	return append(list, address)
}

// port is the part of an address that a listener and its clients share; for a Unix socket, all of it.
func port(address string) string {
	if _, number, err := net.SplitHostPort(address); err == nil {
		return number
	}
	return address
}

// Services lists the addresses that the tests reached without listening there themselves.
func (t *Trace) Services() []string { return t.dialed }

// Listens reports whether a top-level test listened on a socket.
func (t *Trace) Listens(test string) bool { return slices.Contains(t.listeners, test) }

// FixedPorts lists the addresses that the tests listened on without first getting the port from the system.
func (t *Trace) FixedPorts() []string {
	var fixed []string
	for _, address := range t.bound {
		if _, number, err := net.SplitHostPort(address); err == nil && number != "0" && !t.wasAssigned(number) {
			fixed = append(fixed, address)
		}
	}
	return fixed
}

// wasAssigned takes a port in the ephemeral range, in a process that asked for a free one, to be that one.
func (t *Trace) wasAssigned(number string) bool {
	n, _ := strconv.Atoi(number)
	return n >= 32768 && slices.ContainsFunc(t.bound, func(address string) bool { return port(address) == "0" })
}

// Sites lists the distinct sites of one kind, in the order of first visit.
func (t *Trace) Sites(kind vary.Kind) []vary.Site {
	var sites []vary.Site
	seen := map[vary.Site]bool{}
	for _, visit := range t.Visits {
		if visit.Kind == kind && !seen[visit.Site] {
			seen[visit.Site] = true
			sites = append(sites, visit.Site)
		}
	}
	return sites
}
