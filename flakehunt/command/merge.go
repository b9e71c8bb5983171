package command

import (
	"context"
	"errors"
	"flag"

	"github.com/snag/snag/flakehunt/internal/merge"
	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/internal/cli"
)

const mergeHelp = `
Usage: flakehunt merge [flags] REPORT...

Joins the JSON reports of a hunt's shards, then prints and exits as the whole
hunt would have. Given one whole report, it converts that.

Examples:
  flakehunt -seed 7 -shard 0/2 -json 0.json ./...
  flakehunt -seed 7 -shard 1/2 -json 1.json ./...
  flakehunt merge -html report.html 0.json 1.json
`

func runMerge(_ context.Context, streams cli.Streams, args []string) (cli.Status, error) {
	flags := flag.NewFlagSet("flakehunt merge", flag.ContinueOnError)
	var out outputs
	out.register(flags)
	files, err := cli.Parse(flags, args, mergeHelp, streams.Out)
	if err != nil {
		return cli.Trouble, err
	}
	if len(files) == 0 {
		return cli.Trouble, errors.New("merge needs the shards' JSON reports, as in: flakehunt merge 0.json 1.json")
	}
	if err := out.check(files...); err != nil {
		return cli.Trouble, err
	}
	shards := make([]merge.Shard, len(files))
	for i, file := range files {
		shards[i].File = file
		if shards[i].Report, err = report.Read(file); err != nil {
			return cli.Trouble, err
		}
	}
	whole, err := merge.Shards(shards)
	if err != nil {
		return cli.Trouble, err
	}
	return out.deliver(whole, streams)
}
