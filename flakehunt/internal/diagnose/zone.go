package diagnose

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/snag/snag/flakehunt/internal/overlay"
	"github.com/snag/snag/flakehunt/internal/vary"
)

func zoneExplainer() Explainer {
	return Explainer{
		Source:  vary.Zone,
		explain: func(e *experiments, t Trial) (Diagnosis, bool) { return e.explainZone(t, t.without(vary.Zone)) },
		// Before the clock: a test that depends on the zone often passes at some times of day too.
		unsetOrder: 2,
		explainUnset: func(e *experiments, t Trial) (Diagnosis, bool) {
			passing, found := e.passingValue(t, vary.Zone)
			if !found {
				return Diagnosis{}, false
			}
			return e.explainZone(t, passing)
		},
		byRate: func(_ *experiments, d Diagnosis) Diagnosis { return d },
		describe: func(d Diagnosis, _ string) sentences {
			return sentences{
				detail:  fmt.Sprintf("fails in %s; passes in %s", someZones(d.Evidence.Zones.Failing), someZones(d.Evidence.Zones.Passing)),
				control: "with tz=" + cmp.Or(d.Control.Zone, localZone(), "unset"),
			}
		},
	}
}

// explainZone explains a failure that follows the time zone.
func (e *experiments) explainZone(t, passing Trial) (Diagnosis, bool) {
	if !e.differs(t, passing) {
		return Diagnosis{}, false
	}
	// A replay must name the zone, since it may run on another machine.
	named := t
	named.Zone = cmp.Or(t.Zone, localZone())
	if named.sameConditions(t) || e.failsTimes(named, 1) {
		t = named
	}
	d := Diagnosis{Cause: vary.Zone.Cause, Replay: e.withClockIfNeeded(t), Control: &passing}
	split := overlay.Split{Kind: vary.ZoneRead}
	if t.Zone == "UTC" { // the sites that a split hides the zone from see UTC, so the search goes the other way
		trace := e.trace(passing)
		d = d.pointingTo(e.decisiveSites(passing, trace, split, passes, recurs), trace)
	} else {
		d = e.withReadingLine(d, t, split)
	}
	d.Evidence.Zones = e.survey(slices.Concat([]string{t.Zone, "UTC", passing.Zone}, vary.AwkwardZones), func(zone string) Trial {
		return t.with(vary.Zone, vary.Conditions{Zone: zone})
	})
	if t.Zone != "" && len(d.Evidence.Zones.Failing) == 0 { // there was no time for the survey
		d.Evidence.Zones.Failing = []string{t.Zone}
	}
	return d, true
}

// localZone is the machine's zone, if its name is known.
func localZone() string {
	if c, err := vary.Parse("tz=" + os.Getenv("TZ")); err == nil {
		return c.Zone
	}
	name, _ := time.Now().Zone()
	if name == "UTC" {
		return name
	}
	link, _ := os.Readlink("/etc/localtime")
	_, name, _ = strings.Cut(link, "zoneinfo/")
	return name
}

func someZones(zones []string) string {
	const most = 3
	if len(zones) > most {
		return fmt.Sprintf("%s and %d more tried", strings.Join(zones[:most], ", "), len(zones)-most)
	}
	return cmp.Or(strings.Join(zones, ", "), "this machine's zone")
}
