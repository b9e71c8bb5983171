package vary

import (
	"archive/zip"
	"errors"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"time"

	_ "time/tzdata" // zones must not depend on what the machine has installed
)

// Zone sets the local time zone.
var Zone = &Source{
	Name: "tz", Doc: "the local time zone",
	Cause: "timezone", FewValues: true, Exposure: 0.02,
	Remedy: Remedy{
		InTest: "Name the zone (UTC, ParseInLocation, In) instead of relying on the machine's.",
		InCode: "The code uses the machine's zone. If that is not meant, name the zone here; if it is, have the test expect local time.",
	},
	keys: []key{{
		name:  "tz",
		write: func(c Conditions) []string { return valueIf(c.Zone != "", c.Zone) },
		read: func(c *Conditions, value string) (err error) {
			c.Zone, err = parseZone(value)
			return err
		},
	}},
	copy:   func(c *Conditions, from Conditions) { c.Zone = from.Zone },
	rotate: func(c *Conditions, plan Plan, n int, random *rand.Rand) { c.Zone = zoneTurn(plan.Zones, n, random) },
	apply:  func(c Conditions, launch *Launch) { launch.Env = append(launch.Env, "TZ="+c.Zone) },
}

func parseZone(text string) (string, error) {
	if strings.EqualFold(text, "UTC") {
		return "UTC", nil
	}
	if _, err := time.LoadLocation(text); err != nil || text == "" || text == "Local" {
		return "", errors.New("want an IANA zone in its own letter case, such as Europe/Prague")
	}
	return text, nil
}

// AwkwardZones each break a different assumption about local time.
var AwkwardZones = []string{
	"America/Los_Angeles", // behind UTC, with daylight saving
	"Pacific/Kiritimati",  // furthest ahead: +14
	"Asia/Kathmandu",      // a quarter-hour offset
	"Europe/Prague",       // once used the name GMT, so parsing "GMT" yields local time
	"UTC",                 // for tests that only pass in their author's zone
	"Pacific/Pago_Pago",   // furthest behind: -11
	"Australia/Lord_Howe", // southern, and shifts by half an hour
	"America/Santiago",    // shifts at midnight, so one day has no 00:00
	"Europe/London",       // equal to UTC only in winter
	"Asia/Shanghai",       // its CST is not America's
	"America/St_Johns",    // a negative half-hour offset
	"America/New_York",    // owns EST, which fixtures often name
	"Asia/Kolkata",        // a half-hour offset, and one of three ISTs
	"Africa/Casablanca",   // shifts backwards, on moving dates
	"Pacific/Apia",        // skipped a whole day in 2011
}

// zoneTurn goes through the awkward zones, then alternates them with any zone.
func zoneTurn(all []string, n int, random *rand.Rand) string {
	if n >= len(AwkwardZones) && n%2 == 1 && len(all) > 0 {
		return all[random.IntN(len(all))]
	}
	return AwkwardZones[n%len(AwkwardZones)]
}

// ZonesIn lists the IANA zones that a Go installation ships, or none if it has no list.
func ZonesIn(goroot string) []string {
	archive, err := zip.OpenReader(filepath.Join(goroot, "lib", "time", "zoneinfo.zip"))
	if err != nil {
		return nil
	}
	defer archive.Close() //nolint:errcheck // read only
	var zones []string
	for _, file := range archive.File {
		if strings.Contains(file.Name, "/") {
			zones = append(zones, file.Name)
		}
	}
	return zones
}
