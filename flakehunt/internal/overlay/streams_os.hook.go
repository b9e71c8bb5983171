//go:build ignore

package os

import "internal/poll"

func fhOnPipe(reader, writer int) { poll.FlakehuntOnPipe(reader, writer) }
