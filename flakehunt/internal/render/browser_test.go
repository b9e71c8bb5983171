//go:build tools

package render_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/snag/snag/flakehunt/internal/render"
	"github.com/snag/snag/flakehunt/internal/report"
)

func TestInChromium(t *testing.T) {
	b := startBrowser(t)

	b.open(sample(20_000))
	const visible = `document.querySelectorAll("#tests tbody tr:not([hidden])").length`
	require.Equal(t, "100 of 20001 shown", b.eval(`shown.textContent`))
	require.Equal(t, "TestQuota ", b.eval(`tests.tBodies[0].rows[0].cells[0].textContent`), "the flaky test comes first")
	require.Equal(t, "600", b.eval(`document.getElementById("more").click(), `+visible))
	b.eval(`document.getElementById("filter").focus()`)
	b.call("Input.insertText", `{"text": "STABLE /1999"}`)
	require.Equal(t, "10", b.eval(visible), "tests 19990 to 19999")

	b.eval(`navigator.clipboard.writeText = async text => { window.copied = text }; document.querySelector(".command button").click()`)
	require.Equal(t, "flakehunt replay -run '^TestQuota$' ./plan", b.eval(`copied`))

	for scheme, want := range map[string]string{"light": "rgb(246, 247, 249)", "dark": "rgb(15, 19, 25)"} {
		b.call("Emulation.setEmulatedMedia", fmt.Sprintf(`{"features": [{"name": "prefers-color-scheme", "value": %q}]}`, scheme))
		require.Equal(t, want, b.eval(`getComputedStyle(document.body).backgroundColor`), scheme)
	}
	b.call("Emulation.setDeviceMetricsOverride", `{"width": 390, "height": 800, "deviceScaleFactor": 1, "mobile": false}`)
	require.Equal(t, "true", b.eval(`document.documentElement.scrollWidth <= innerWidth`), "fits a phone")
	require.Equal(t, "0", b.eval(`performance.getEntriesByType("resource").length`), "files loaded")

	b.open(nastyReport())
	require.Equal(t, "1 0", b.eval(`document.scripts.length + " " + document.images.length`), "our own script, and no image")
	require.Contains(t, b.eval(`document.querySelector(".output").textContent`), "<script>alert(1)</script>")
}

// A browser is one tab of Chromium, driven over the DevTools pipe.
type browser struct {
	t        *testing.T
	requests *os.File
	replies  *bufio.Reader
	session  string
}

func startBrowser(t *testing.T) *browser {
	theirIn, requests, err := os.Pipe()
	require.NoError(t, err)
	replies, theirOut, err := os.Pipe()
	require.NoError(t, err)
	cmd := exec.Command("chromium", "--headless", "--remote-debugging-pipe", "--user-data-dir="+t.TempDir(), "--no-first-run",
		"--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync",
		"--host-resolver-rules=MAP * ~NOTFOUND")
	if os.Geteuid() == 0 {
		cmd.Args = append(cmd.Args, "--no-sandbox")
	}
	cmd.ExtraFiles = []*os.File{theirIn, theirOut}
	require.NoError(t, cmd.Start())
	require.NoError(t, theirOut.Close())
	t.Cleanup(func() {
		require.NoError(t, requests.Close()) // which ends the browser
		_ = cmd.Wait()
	})
	b := &browser{t: t, requests: requests, replies: bufio.NewReader(replies)}
	tab := b.call("Target.createTarget", `{"url": "about:blank"}`).TargetID
	b.session = b.call("Target.attachToTarget", fmt.Sprintf(`{"targetId": %q, "flatten": true}`, tab)).SessionID
	return b
}

type result struct {
	TargetID, SessionID string
	Result              struct{ Value string }
	ExceptionDetails    json.RawMessage
}

func (b *browser) call(method, params string) result {
	b.t.Helper()
	_, err := fmt.Fprintf(b.requests, `{"id": 1, "sessionId": %q, "method": %q, "params": %s}`+"\x00", b.session, method, params)
	require.NoError(b.t, err)
	for {
		text, err := b.replies.ReadBytes(0)
		require.NoError(b.t, err)
		var reply struct {
			ID     int
			Result result
			Error  json.RawMessage
		}
		require.NoError(b.t, json.Unmarshal(text[:len(text)-1], &reply))
		require.Empty(b.t, string(reply.Error)+string(reply.Result.ExceptionDetails), method)
		if reply.ID == 1 { // the others are events
			return reply.Result
		}
	}
}

func (b *browser) eval(script string) string {
	b.t.Helper()
	return b.call("Runtime.evaluate", fmt.Sprintf(`{"expression": %q, "awaitPromise": true, "userGesture": true}`,
		fmt.Sprintf("Promise.resolve(eval(%q)).then(String)", script))).Result.Value
}

func (b *browser) open(r *report.Report) {
	path := filepath.Join(b.t.TempDir(), "report.html")
	require.NoError(b.t, os.WriteFile(path, []byte(draw(b.t, render.HTML, r)), 0o644))
	b.call("Page.navigate", fmt.Sprintf(`{"url": %q}`, "file://"+path))
	b.eval(`new Promise(done => document.readyState == "complete" ? done() : addEventListener("load", done))`)
}
