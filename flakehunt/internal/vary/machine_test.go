package vary_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/snag/snag/flakehunt/internal/vary"
)

var seenEverything = vary.Seen{
	Clock: true, FileTimes: true, Crypto: true, PointerKeys: true,
	Zones: []string{"Europe/Prague", "UTC"}, Variables: []string{"AWS_SECRET_ACCESS_KEY", "HTTP_PROXY", "NO_COLOR", "XDG_CONFIG_HOME"},
}

func TestWhatWasSeenOnlyAddsToARun(t *testing.T) {
	plain, seen := fullPlan("any"), fullPlan("any")
	seen.Seen = seenEverything
	for i := range 200 {
		before, after := plain.Run(i), seen.Run(i)
		parsed, err := vary.Parse(after.String())
		require.NoError(t, err, "run %d", i)
		require.Equal(t, after.String(), parsed.String(), "run %d", i)
		require.NotRegexp(t, "AWS|PROXY", after.String())
		require.Equal(t, before.Plain(), after.Plain(), "run %d", i)

		after.Crypto, after.PointerKeys, after.Resolution, after.FileLag, after.Variables = false, false, 0, 0, nil
		if before.Clock.IsZero() {
			after.Clock = time.Time{}
		}
		if before.Step.Read == 0 {
			after.Step = vary.Step{}
		}
		require.Equal(t, before, after, "run %d", i)
	}
}

func TestAHundredRunsMeetEveryHourDay366AndALoadedZonesChange(t *testing.T) {
	prague, err := time.LoadLocation("Europe/Prague")
	require.NoError(t, err)
	for _, seed := range []string{"1", "2", "3", "4", "5"} {
		plan := fullPlan(seed)
		plan.Seen = seenEverything
		hours, day366, beforeChange, afterChange := map[int]bool{}, false, false, false
		for i := range 100 {
			c := plan.Run(i)
			if c.Clock.IsZero() {
				continue
			}
			zone, err := time.LoadLocation(c.Zone)
			require.NoError(t, err)
			hours[c.Clock.In(zone).Hour()], day366 = true, day366 || c.Clock.In(zone).YearDay() == 366
			start, end := c.Clock.In(prague).ZoneBounds()
			beforeChange, afterChange = beforeChange || end.Sub(c.Clock) < 24*time.Hour, afterChange || c.Clock.Sub(start) < 20*time.Hour
		}
		assert.Len(t, hours, 24, "seed %s: the local hours in which a run starts", seed)
		assert.True(t, day366 && beforeChange && afterChange, "seed %s: day 366 %t, before a change %t, after one %t", seed, day366, beforeChange, afterChange)
	}
}

func TestTheItemsOfMachinesTakeOtherSpellings(t *testing.T) {
	c, err := vary.Parse("IO=Taken-Ports umask=0077, env=no_color=1 dir=SORTED resolution=1MS")
	require.NoError(t, err)
	require.Equal(t, "resolution=1ms,io=taken-ports,dir=sorted,env=NO_COLOR:1,umask=077", c.String())
}

func TestBadItemsOfMachinesAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		"io=slow": "want io=short-reads or io=taken-ports or", "dir=2": "from 3", "umask=777": "from 000 to 077",
		"env=HTTP_PROXY:x": "with one of CI,", "env=XDG_DATA_HOME:/home/me": "temporary directory", "env=CI:": "CI:unset",
		"env=CI:true,env=CI:unset": "given twice", "crypto=seeded": "needs a seed from rand", "pointers=seeded": "needs a seed from map",
		"resolution=1h": "from 1us to 2s",
	} {
		_, err := vary.Parse(text)
		assert.ErrorContains(t, err, want, text)
	}
}

func TestSitesKeepTheIDsOfTheLastRelease(t *testing.T) {
	id := func(kind vary.Kind, line int) uint32 { return vary.Site{Kind: kind, File: "a.go", Line: line}.ID() }
	assert.EqualValues(t, 11, id(vary.Go, 2)-id(vary.Go, 1), "the release had 11 kinds of site")
	kind, known := vary.KindNumbered(vary.FileTimeRead.Number())
	assert.True(t, known)
	assert.Equal(t, vary.FileTimeRead, kind)
}
