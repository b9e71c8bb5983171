package merge

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/snag/snag/flakehunt/internal/report"
)

// maxMissingNamed bounds a message, whatever number of shards a report claims.
const maxMissingNamed = 20

func validate(shards []Shard) error {
	first := shards[0]
	of := max(first.Shard.Of, 1)
	var problems []error
	files := map[int]string{}
	for _, s := range shards {
		index := s.Shard.Index
		switch {
		case s.Shard.Of == 0 && len(shards) > 1:
			problems = append(problems, fmt.Errorf("%s is a whole hunt, not a shard: it was made without -shard", s.File))
		case index < 0 || index >= max(s.Shard.Of, 1):
			problems = append(problems, fmt.Errorf("%s claims to be shard %s, which cannot exist", s.File, s.Shard))
		case s.Shard.Of != first.Shard.Of && first.Shard.Of != 0:
			problems = append(problems, fmt.Errorf("%s is shard %s, but %s is shard %s", s.File, s.Shard, first.File, first.Shard))
		case files[index] != "":
			problems = append(problems, fmt.Errorf("shard %s is doubled: %s and %s", s.Shard, files[index], s.File))
		default:
			files[index] = s.File
			problems = append(problems, mismatch(first, s))
		}
	}
	var missing []string
	for i := 0; i < of && len(missing) < maxMissingNamed && first.Shard.Of > 0; i++ {
		if files[i] == "" {
			missing = append(missing, fmt.Sprintf("%d/%d", i, of))
		}
	}
	if len(missing) > 0 {
		problems = append(problems, fmt.Errorf("missing %s: %s", report.Plural(of-len(files), "shard"), strings.Join(missing, ", ")))
	}
	return errors.Join(problems...)
}

// mismatch names the first setting that shows two shards to be of different hunts.
func mismatch(a, b Shard) error {
	version := func(s Shard) string { v, _, _ := strings.Cut(strings.TrimPrefix(s.Tool, "flakehunt "), " "); return v }
	for _, setting := range [][3]string{
		{"-seed", a.Seed, b.Seed},
		{"-date", a.Date, b.Date},
		{"-count", strconv.Itoa(a.Count), strconv.Itoa(b.Count)},
		{"-vary", strings.Join(a.Vary, ","), strings.Join(b.Vary, ",")},
		{"the flags", strings.Join(a.Flags, " "), strings.Join(b.Flags, " ")},
		{"-min-runs", strconv.Itoa(a.MinRuns), strconv.Itoa(b.MinRuns)},
		{"the sources that -vary named", strings.Join(a.Required, ","), strings.Join(b.Required, ",")},
		{"Go", a.Go, b.Go},
		{"flakehunt", version(a), version(b)},
	} {
		if setting[1] != setting[2] {
			return fmt.Errorf("%s (shard %s) has %s %q, but %s has %q", b.File, b.Shard, setting[0], setting[2], a.File, setting[1])
		}
	}
	if a.Source != b.Source && a.Source != "" && b.Source != "" { // the first release recorded none
		return fmt.Errorf("%s (shard %s) tested other source code than %s (digests %s and %s): run every shard on the same commit", b.File, b.Shard, a.File, b.Source, a.Source)
	}
	for _, pair := range [][2]Shard{{a, b}, {b, a}} {
		hunted := map[string]bool{}
		for _, p := range pair[1].Packages {
			hunted[p.Package] = true
		}
		i := slices.IndexFunc(pair[0].Packages, func(p report.Package) bool { return !hunted[p.Package] })
		if i >= 0 {
			return fmt.Errorf("%s has the package %s, but %s does not", pair[0].File, pair[0].Packages[i].Package, pair[1].File)
		}
	}
	return nil
}
