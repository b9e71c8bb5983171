package protocol

import (
	"context"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/snag/snag/props/internal/targets/protocol/child"
	"github.com/snag/snag/props/internal/worlds/catalog"
)

const (
	smallPlan = `{"plan":{"capacity":{"memory":2,"vcores":2},"policy":{"name":"no-overcommit"}}}`
	addAll    = `{"add":{"id":1,"user":"u","intervals":[{"from":0,"to":9,"memory":2,"vcores":2}]}}`
)

var conversation = []struct{ request, reply string }{
	{`{"load":{"at":5}}`, `{"error":"no scenario has been started`},
	{smallPlan, `{"ok":true}`},
	{addAll, `{"verdict":"accepted"}`},
	{addAll, `{"verdict":"invalid","reason":`},
	{strings.Replace(addAll, `"id":1`, `"id":2`, 1), `{"verdict":"rejected","reason":"the plan would hold 4 MB`},
	{`hello`, "{\"error\":\"line 6: got `hello`; expected a JSON object"},
	{`{"delete":{"id":1},"load":{"at":5}}`, `{"error":"line 7: `},
	{`{"delete":{"id":1.5}}`, `{"error":"line 8: `},
	{`{"remove":{"id":1}}`, `{"error":"line 9: `},
	{`{"hello":{"protocol":2}}`, `{"error":"line 10: got protocol 2`},
	{`{"hello":{"protocol":1}}`, `{"name":"reference","supports":["plan"`},
	{`{"load":{"at":5}}`, `{"memory":2,"vcores":2}`},
	{smallPlan, `{"ok":true}`},
	{`{"load":{"at":5}}`, `{"memory":0,"vcores":0}`},
}

func TestServe(t *testing.T) {
	for name, form := range map[string]struct{ start, newline string }{"plain": {"", "\n"}, "BOM and CRLF": {"\ufeff", "\r\n"}} {
		var requests []string
		for _, turn := range conversation {
			requests = append(requests, turn.request)
		}
		var out strings.Builder
		require.NoError(t, Serve(t.Context(), catalog.Reference(), strings.NewReader(form.start+strings.Join(requests, form.newline)), &out))
		replies := strings.Split(strings.TrimSuffix(out.String(), "\n"), "\n")
		require.Len(t, replies, len(conversation), "%s: one reply for each request", name)
		for i, turn := range conversation {
			require.True(t, strings.HasPrefix(replies[i], turn.reply), "%s: %s\n got %s\nwant %s…", name, turn.request, replies[i], turn.reply)
		}
	}
}

func TestServeRefusesAnEndlessLine(t *testing.T) {
	var out strings.Builder
	err := Serve(t.Context(), catalog.Reference(), strings.NewReader(strings.Repeat("x", 2*child.MaxLine)), &out)
	require.ErrorContains(t, err, "1 MiB")
	require.Contains(t, out.String(), `{"error":`)
}

func TestServeStopsWhileWaitingForInput(t *testing.T) {
	in, feed := io.Pipe()
	t.Cleanup(func() { require.NoError(t, feed.Close()) })
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	require.ErrorIs(t, Serve(ctx, catalog.Reference(), in, io.Discard), context.Canceled)
}
