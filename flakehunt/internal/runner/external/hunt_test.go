//go:build (e2e && unix) || tools

package external

import (
	"context"
	"io"
	"regexp"
	"time"

	"github.com/snag/snag/flakehunt/internal/hunt"
	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/flakehunt/internal/runner"
	"github.com/snag/snag/flakehunt/internal/vary"
	"github.com/snag/snag/internal/cli"
)

var noon = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

// testHunt is what `flakehunt exec` puts together.
type testHunt struct {
	Options
	hunt hunt.Options
}

func newHunt(count int, command ...string) *testHunt {
	return &testHunt{
		Options: Options{Command: command, Results: []string{"out/*.xml"}, Only: regexp.MustCompile(""), Parallel: 1},
		hunt:    hunt.Options{Count: count, MinRuns: report.DefaultMinRuns, Cores: 1, Began: time.Now(), Plan: vary.Plan{Seed: "1", Date: noon}},
	}
}

func (h *testHunt) Run(ctx context.Context) (*report.Report, error) {
	suite, err := New(h.Options)
	if err != nil {
		return nil, err
	}
	return hunt.Run(ctx, h.hunt, []runner.Suite{suite}, cli.NewProgress(io.Discard, "runs", 0))
}
