package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/snag/snag/flakehunt/internal/vary"
)

const clean = `version: 1
flags: [-count=200, -tags=integration]
tests:
  - {package: ./cache, test: TestTTL, without: [schedule], reason: measures real latency}
quarantine:
  - {package: ./net, test: TestDial/with_proxy, owner: "@net-team", until: 2027-03-01, reason: see ticket 412}
`

var march = time.Date(2027, 3, 1, 0, 0, 0, 0, time.UTC)

func read(t *testing.T, text string) (Config, error) {
	t.Helper()
	file := filepath.Join(t.TempDir(), FileName)
	require.NoError(t, os.WriteFile(file, []byte(text), 0o600))
	return Read(file)
}

func TestAFileAsPeopleSaveItGivesTheSameResult(t *testing.T) {
	changed := func(old, with string) string {
		require.Contains(t, clean, old)
		return strings.Replace(clean, old, with, 1)
	}
	for name, text := range map[string]string{
		"clean":              clean,
		"from Notepad":       "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"other letter case":  strings.NewReplacer("flags", "Flags", "until", "UNTIL", "schedule", "Schedule").Replace(clean),
		"flags in one line":  changed("[-count=200, -tags=integration]", "-count=200 '-tags=integration'"),
		"a flag and a space": changed("-count=200", "-count 200"),
		"one source":         changed("[schedule]", "schedule"),
		"a quoted version":   changed("version: 1", `version: "1"`),
		"a month in words":   changed("2027-03-01", "1 Mar 2027"),
		"slashes":            changed("2027-03-01", "2027/3/1"),
		"a subtest's spaces": changed("with_proxy", "with proxy"),
	} {
		c, err := read(t, text)
		require.NoError(t, err, name)
		assert.Equal(t, []string{"-count=200", "-tags=integration"}, c.Flags, name)
		assert.Equal(t, []Exemption{{Selector{"./cache", "TestTTL", 4}, vary.Sources{vary.Schedule}, "measures real latency"}}, c.Tests, name)
		assert.Equal(t, []Quarantine{{Selector{"./net", "TestDial/with_proxy", 6}, "@net-team", "see ticket 412", march}}, c.Quarantine, name)
	}
}

func TestAMistakeIsNamedWithItsLine(t *testing.T) {
	for want, text := range map[string]string{
		`line 5: unknown key "quarantined"`:                  strings.Replace(clean, "quarantine", "quarantined", 1),
		`line 4: without: unknown source "timing"`:           strings.Replace(clean, "schedule", "timing", 1),
		`line 6: until: "01/03/2027" is no day`:              strings.Replace(clean, "2027-03-01", "01/03/2027", 1),
		"line 6: a quarantine needs its last day":            strings.Replace(clean, "until: 2027-03-01, ", "", 1),
		`line 6: "and 413" is no key`:                        strings.Replace(clean, "412", "412, and 413", 1),
		"starts with @ in quotes":                            strings.Replace(clean, `"@net-team"`, "@net-team", 1),
		"line 7: flags is also given on line 2":              clean + "flags: []\n",
		"line 8: a second document":                          clean + "---\n" + clean,
		"line 1: format version 2 is newer":                  "version: 2\nnovelty: true\n",
		"line 1: flags: \"-tags=a -count=3\" looks like two": "flags: [-tags=a -count=3]\n",
		"line 1: tests: want a list":                         "tests: TestTTL\n",
	} {
		_, err := read(t, text)
		assert.ErrorContains(t, err, want)
	}
}

func TestAPackageIsADirectoryOrAnImportPath(t *testing.T) {
	c, err := read(t, clean)
	require.NoError(t, err)
	require.NoError(t, os.MkdirAll(filepath.Join(filepath.Dir(c.Path), "a", "b"), 0o700))
	for written, want := range map[string]string{
		".": "m.io/x", "./a/b/": "m.io/x/a/b", "a/b": "m.io/x/a/b", `.\a\b`: "m.io/x/a/b", "m.io/x/a": "m.io/x/a", "other.io/y": "other.io/y",
	} {
		assert.Equal(t, want, c.ImportPath(Selector{Package: written}, "m.io/x"), written)
	}
}

func TestNewEntriesLeaveEveryLineAsItIs(t *testing.T) {
	const item = `{package: ./a, test: TestA, owner: '@me', until: 2027-03-01, reason: 'clock: late, often'}`
	const old = "{package: ., test: TestOld, until: 2027-01-01}"
	for before, want := range map[string]string{
		"# ours\nversion: 1 # why\n":                                      "# ours\nversion: 1 # why\nquarantine:\n  - " + item + "\n",
		"quarantine: # none yet\r\n":                                      "quarantine: # none yet\r\n  - " + item + "\r\n",
		"version: 1\r\nquarantine:\n- " + old + "\n":                      "version: 1\r\nquarantine:\n- " + old + "\n- " + item + "\r\n",
		"quarantine: []":                                                  "quarantine: [" + item + "]\n",
		"quarantine: [" + old + "]\n":                                     "quarantine: [" + item + ", " + old + "]\n",
		"quarantine:\n- " + old + " # slow\n\n# speed\nflags: [-short]\n": "quarantine:\n- " + old + " # slow\n- " + item + "\n\n# speed\nflags: [-short]\n",
	} {
		got, err := withEntries(before, []Quarantine{{Selector{Package: "./a", Test: "TestA"}, "@me", "clock: late,\noften", march}})
		require.NoError(t, err, before)
		assert.Equal(t, want, got)
	}
	_, err := withEntries("{version: 1}\n", []Quarantine{{Selector: Selector{Package: ".", Test: "TestA"}, Until: march}})
	assert.ErrorContains(t, err, "add these to quarantine by hand")
}
