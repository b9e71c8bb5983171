package diagnose

import (
	"cmp"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/snag/snag/flakehunt/internal/overlay"
	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/flakehunt/internal/vary"
)

// zone explains a failure that follows the time zone.
func (l *lab) zone(t, passing Trial) (Diagnosis, bool) {
	t.Zone = cmp.Or(t.Zone, localZone())
	if !l.differs(t, passing) {
		return Diagnosis{}, false
	}
	failing, passed := l.survey(slices.Concat([]string{t.Zone, "UTC", passing.Zone}, vary.AwkwardZones), func(zone string) Trial {
		return t.with(vary.Zone, vary.Conditions{Zone: zone})
	})
	d := Diagnosis{
		Cause: report.Timezone, Replay: l.withClockIfNeeded(t),
		Detail:  fmt.Sprintf("fails in %s; passes in %s", some(failing), some(passed)),
		Control: "with tz=" + cmp.Or(passing.Zone, localZone(), "unset"),
	}
	split := overlay.Split{Kind: vary.ZoneRead}
	if t.Zone == "UTC" { // the sites that a split hides the zone from see UTC, so the search goes the other way
		trace := l.trace(passing)
		return d.pointingTo(l.decisive(passing, trace, split, passes, recurs), trace), true
	}
	return l.readBy(d, t, split), true
}

// localZone is the machine's zone, if its name is known.
func localZone() string {
	if c, err := vary.Parse("tz=" + os.Getenv("TZ")); err == nil {
		return c.Zone
	}
	if name, _ := time.Now().Zone(); name == "UTC" {
		return name
	}
	link, _ := os.Readlink("/etc/localtime")
	_, name, _ := strings.Cut(link, "zoneinfo/")
	return name
}

// cpus explains a failure that follows GOMAXPROCS.
func (l *lab) cpus(t, passing Trial) (Diagnosis, bool) {
	t.CPU = cmp.Or(t.CPU, runtime.GOMAXPROCS(0))
	passing.CPU = cmp.Or(passing.CPU, runtime.GOMAXPROCS(0))
	if !l.differs(t, passing) {
		return Diagnosis{}, false
	}
	var counts []string
	for _, count := range slices.Sorted(slices.Values([]int{1, 2, 3, 4, 8, 16, t.CPU, passing.CPU})) {
		counts = append(counts, strconv.Itoa(count))
	}
	failing, passed := l.survey(counts, func(count string) Trial {
		n, _ := strconv.Atoi(count)
		return t.with(vary.CPU, vary.Conditions{CPU: n})
	})
	d := l.readBy(Diagnosis{
		Cause: report.CPUCount, Replay: t, Control: "with " + only(passing, vary.CPU),
		Detail: fmt.Sprintf("fails with GOMAXPROCS %s; passes with %s", strings.Join(failing, ", "), strings.Join(passed, ", ")),
	}, t, overlay.Split{Kind: vary.ProcsRead, Other: uint64(passing.CPU)})
	// If no line reads the count, it may only have changed who runs first, and a delay would say more.
	d.tentative = d.At.File == ""
	return d, true
}

// survey tries each value once.
func (l *lab) survey(values []string, trial func(value string) Trial) (failing, passing []string) {
	stop := l.spent + l.allowance()/5
	for i, value := range values {
		if value == "" || slices.Index(values, value) < i || l.spent > stop {
			continue
		}
		switch l.try(trial(value)) {
		case recurs:
			failing = append(failing, value)
		case passes:
			passing = append(passing, value)
		}
	}
	return failing, passing
}

func some(values []string) string {
	const most = 3
	if len(values) > most {
		return fmt.Sprintf("%s and %d more tried", strings.Join(values[:most], ", "), len(values)-most)
	}
	return cmp.Or(strings.Join(values, ", "), "this machine's zone")
}

// readBy points the diagnosis to the line whose reading of the setting matters, where that can be shown.
func (l *lab) readBy(d Diagnosis, t Trial, split overlay.Split) Diagnosis {
	trace := l.trace(t)
	sites := l.blame(t, trace, split)
	if all := trace.Sites(split.Kind); sites == nil && len(all) == 1 {
		sites = all
	}
	return d.pointingTo(sites, trace)
}
