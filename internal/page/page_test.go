package page_test

import (
	"crypto/sha256"
	"encoding/base64"
	"html"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/snag/snag/internal/page"
)

func write(t *testing.T, p page.Page) string {
	t.Helper()
	var out strings.Builder
	require.NoError(t, p.Write(&out))
	return out.String()
}

func TestTitleStaysText(t *testing.T) {
	doc := write(t, page.Page{Title: "</title><script>x</script>", Body: "<p>hello</p>"})
	require.Contains(t, doc, "<title>&lt;/title&gt;&lt;script&gt;x&lt;/script&gt;</title>")
	require.Contains(t, doc, "<p>hello</p>")
}

func TestPolicyAdmitsTheScriptAsWritten(t *testing.T) {
	doc := write(t, page.Page{Script: "if (1 < 2) console.log('&');\n"})
	script := regexp.MustCompile(`(?s)<script>(.*)</script>`).FindStringSubmatch(doc)[1]
	require.Contains(t, script, "if (1 < 2) console.log('&');")
	sum := sha256.Sum256([]byte(script))
	require.Contains(t, html.UnescapeString(doc), "script-src 'sha256-"+base64.StdEncoding.EncodeToString(sum[:])+"'")
}

func TestKindRecognisesOnlyOurPages(t *testing.T) {
	require.True(t, page.Kind.Matches(strings.NewReader(write(t, page.Page{Title: strings.Repeat("long ", 500)}))))
	require.False(t, page.Kind.Matches(strings.NewReader("<!doctype html>\n<html lang=\"en\"><title>My site</title>")))
}
