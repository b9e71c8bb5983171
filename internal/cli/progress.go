package cli

import (
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
)

// lineInterval keeps progress sparse in a CI log.
const lineInterval = 20 * time.Second

// Progress shows work done: a bar on a terminal, sparse lines elsewhere.
// It is safe for concurrent use.
type Progress struct {
	mu          sync.Mutex
	out         io.Writer
	unit        string
	done, total int64
	lastLine    time.Time
	bars        *mpb.Progress // nil off a terminal, and once closed
	bar         *mpb.Bar
}

// NewProgress counts units, such as "runs", towards total; 0 means no known end.
func NewProgress(out io.Writer, unit string, total int64) *Progress {
	p := &Progress{out: out, unit: unit, total: total, lastLine: time.Now()}
	if isTerminal(out) {
		p.bars = mpb.New(mpb.WithOutput(out), mpb.WithWidth(40))
		p.bar = p.bars.AddBar(0, mpb.AppendDecorators(
			decor.Any(func(s decor.Statistics) string { return p.count(s.Current, s.Total) + ", " }),
			decor.Elapsed(decor.ET_STYLE_GO)))
		p.bar.SetTotal(total, false)
	}
	return p
}

func (p *Progress) count(done, total int64) string {
	if total <= 0 {
		return fmt.Sprintf("%d %s", done, p.unit)
	}
	return fmt.Sprintf("%d of %d %s", done, total, p.unit)
}

// Add counts n more units as done.
func (p *Progress) Add(n int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.done += n
	if p.bars != nil {
		p.bar.SetCurrent(p.done)
	} else if time.Since(p.lastLine) >= lineInterval {
		p.lastLine = time.Now()
		fmt.Fprintln(p.out, p.count(p.done, p.total))
	}
}

// Grow moves the end by n units.
func (p *Progress) Grow(n int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.total += n
	if p.bars != nil {
		p.bar.SetTotal(p.total, false)
	}
}

// Say prints a line above the bar.
func (p *Progress) Say(line string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.bars != nil {
		fmt.Fprintln(p.bars, line)
	} else {
		fmt.Fprintln(p.out, line)
	}
}

// Close removes the bar. Say still works afterwards.
func (p *Progress) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.bars != nil {
		p.bar.Abort(true)
		p.bars.Wait()
		p.bars = nil
	}
}
