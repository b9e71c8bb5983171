package command

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/kballard/go-shellquote"

	"github.com/snag/snag/internal/cli"
	"github.com/snag/snag/props/internal/targets/hadoop"
	"github.com/snag/snag/props/internal/targets/protocol"
	"github.com/snag/snag/props/internal/targets/yunikorn"
	"github.com/snag/snag/props/internal/world"
)

const serveHelp = `
Usage: snag serve [flags]

Answers the protocol of docs/protocol.md on standard input and output: one JSON object a line.
Use it to see the right reply to a request, or as an oracle for tests in another language.

Examples:
  snag serve < requests.jsonl
  snag serve -target hadoop
  snag check -target 'exec:snag serve -target fault:yarn-7548-overflow'`

func runServe(ctx context.Context, streams cli.Streams, args []string) (cli.Status, error) {
	p := newPlaying("serve")
	if err := parseNone(p.flags, args, serveHelp, streams.Out); err != nil {
		return cli.Trouble, err
	}
	if len(p.rules.Only)+len(p.rules.Skip)+len(p.rules.Also) > 0 {
		return cli.Trouble, errors.New("serve applies no rules, so -rules, -skip-rules and -also-rules mean nothing to it")
	}
	return cli.Clean, p.with(ctx, streams.Err, func(subject world.Subject) error {
		return protocol.Serve(ctx, subject.Target, streams.In, streams.Out)
	})
}

func openExec(ctx context.Context, command string, p *playing, progress io.Writer) (world.Subject, error) {
	words, err := shellquote.Split(command)
	if err != nil {
		return world.Subject{}, fmt.Errorf("splitting the command after exec: into words: %w", err)
	}
	if len(words) == 0 {
		return world.Subject{}, errors.New("expected a command after exec:, as in -target 'exec:python3 my_plan.py'")
	}
	return protocol.Program{Command: words, Timeout: p.timeout, Startup: 10 * time.Second}.Connect(ctx, progress)
}

func openHadoop(ctx context.Context, version string, p *playing, progress io.Writer) (world.Subject, error) {
	return hadoop.Connect(ctx, hadoop.Options{Version: version, Classpath: p.classpath, Timeout: p.timeout, Progress: progress})
}

func openYuniKorn(ctx context.Context, source string, p *playing, progress io.Writer) (world.Subject, error) {
	return yunikorn.Connect(ctx, yunikorn.Options{Source: source, Timeout: p.timeout, Progress: progress})
}
