package hunt

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"sync"
	"time"

	"github.com/snag/snag/flakehunt/internal/tally"
)

const (
	logsPerSuspect = 5
	logsKeptFor    = 7 * 24 * time.Hour
)

// logs keeps the output of failing runs in the user's cache directory.
type logs struct {
	once sync.Once
	dir  string // "" until there is a log
	err  error
}

func (l *logs) write(pkg string, r tally.Run, log string) error {
	l.once.Do(l.open)
	if l.err != nil {
		return l.err
	}
	name := fmt.Sprintf("%s-run%d.log", fileNameFor(pkg), r.Index)
	heading := fmt.Sprintf("# %s, run %d, with: %s\n", pkg, r.Index, cmp.Or(r.Conditions.String(), "nothing varied"))
	return os.WriteFile(filepath.Join(l.dir, name), []byte(heading+log), 0o600)
}

func (l *logs) open() {
	cache, err := os.UserCacheDir()
	parent := filepath.Join(cache, "flakehunt", "logs")
	l.err = err
	if err == nil {
		l.err = os.MkdirAll(parent, 0o700)
	}
	if l.err != nil {
		return
	}
	earlier, _ := os.ReadDir(parent)
	for _, entry := range earlier {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > logsKeptFor {
			_ = os.RemoveAll(filepath.Join(parent, entry.Name()))
		}
	}
	l.dir, l.err = os.MkdirTemp(parent, time.Now().Format("20060102-150405-"))
}

var unsafeInFileName = regexp.MustCompile(`[^\w.-]`)

// fileNameFor keeps the end of a long name, which says the most.
func fileNameFor(pkg string) string {
	const longest = 150
	name := unsafeInFileName.ReplaceAllString(pkg, "_")
	return name[max(0, len(name)-longest):]
}
