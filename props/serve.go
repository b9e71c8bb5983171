package props

import (
	"context"
	"io"

	"github.com/snag/snag/props/internal/targets/protocol"
	"github.com/snag/snag/props/target"
)

// Serve answers the protocol of docs/protocol.md for a target, until in ends or ctx is done.
// The target gets each setup with root and every default filled in. A program that calls
//
//	props.Serve(ctx, mine, os.Stdin, os.Stdout)
//
// can be checked with `snag check -target exec:PROGRAM`, and used with every other command that takes -target.
func Serve(ctx context.Context, tgt target.Target, in io.Reader, out io.Writer) error {
	if _, err := newChecker(tgt, nil); err != nil {
		return err
	}
	return protocol.Serve(ctx, tgt, in, out)
}
