package protocol

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/snag/snag/internal/textfile"
	"github.com/snag/snag/props/internal/rule"
	"github.com/snag/snag/props/internal/schema"
	"github.com/snag/snag/props/internal/targets/protocol/child"
	"github.com/snag/snag/props/scenario"
	"github.com/snag/snag/props/target"
)

// Serve answers each line of in with a line on out, until in ends or ctx is done.
// The target gets each setup with root and every default filled in. A bad request is answered with an error, and changes nothing.
func Serve(ctx context.Context, t target.Target, in io.Reader, out io.Writer) (err error) {
	session, err := t.Open(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, session.Close()) }()
	s := server{capabilities: t.Capabilities, session: session}
	replies := json.NewEncoder(out)
	replies.SetEscapeHTML(false)

	// A read from a terminal or pipe cannot be interrupted, but one from this copy can.
	requests, feed := io.Pipe()
	defer requests.Close() //nolint:errcheck // It never fails.
	go func() {
		_, err := io.Copy(feed, textfile.NewReader(in))
		feed.CloseWithError(err)
	}()
	defer context.AfterFunc(ctx, func() { feed.CloseWithError(ctx.Err()) })()

	lines := bufio.NewScanner(requests)
	lines.Buffer(nil, child.MaxLine+len("\r\n"))
	number := 1
	for ; lines.Scan(); number++ {
		line := bytes.TrimSpace(lines.Bytes())
		if len(line) > 0 {
			if err := s.reply(line, number, replies); err != nil {
				return err
			}
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		err := fmt.Errorf("line %d is longer than the limit of 1 MiB", number)
		return errors.Join(err, replies.Encode(status{Error: err.Error()}))
	}
	return lines.Err()
}

type server struct {
	capabilities target.Capabilities
	session      target.Session
	playing      bool
}

type request struct {
	Hello *struct {
		Protocol int64 `json:"protocol" snag:"default=1"`
	} `json:"hello"`
	scenario.Setup
	scenario.Step
}

func (s *server) reply(line []byte, number int, replies *json.Encoder) error {
	r, err := readRequest(line)
	if err != nil {
		return replies.Encode(status{Error: fmt.Sprintf("line %d: %v", number, err)})
	}
	if r.Hello != nil {
		return replies.Encode(s.capabilities)
	}
	reply, err := s.play(r)
	switch {
	case errors.Is(err, errors.ErrUnsupported):
		return replies.Encode(status{Unsupported: err.Error()})
	case err != nil:
		return replies.Encode(status{Error: err.Error()})
	case r.World() != "":
		return replies.Encode(status{OK: true})
	}
	return replies.Encode(reply)
}

func readRequest(line []byte) (request, error) {
	var r request
	var keys map[string]json.RawMessage
	if err := json.Unmarshal(line, &keys); err != nil || len(keys) != 1 {
		return r, fmt.Errorf(`got %s; expected a JSON object with one key, such as {"load":{"at":5}}`, quote(line))
	}
	if err := schema.Decode("", line, &r); err != nil {
		if located, ok := errors.AsType[*schema.Error](err); ok {
			return r, errors.New(located.Text)
		}
		return r, err
	}
	if r.Hello != nil && r.Hello.Protocol != version {
		return r, fmt.Errorf("got protocol %d; this snag speaks only %d", r.Hello.Protocol, version)
	}
	return r, nil
}

func (s *server) play(r request) (reply target.Reply, err error) {
	defer func() {
		value := recover()
		if value != nil {
			s.playing, err = false, rule.Panicked(value)
		}
	}()
	if r.World() != "" {
		err := s.session.Start(r.Setup.Filled())
		s.playing = err == nil
		return reply, err
	}
	if !s.playing {
		return reply, errors.New(`no scenario has been started; send a setup first, such as {"plan":{…}}`)
	}
	return s.session.Do(r.Step.Filled())
}
