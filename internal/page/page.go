// Package page is the shell of every HTML page that the commands write: one
// file that loads nothing, and that follows the reader's light or dark theme.
//
// Pages colour themselves with the variables of page.css, such as var(--bad).
package page

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"html/template"
	"io"
	"strings"

	"github.com/snag/snag/internal/cli"
)

var (
	//go:embed page.html
	shellHTML string
	//go:embed page.css
	shellCSS string
	//go:embed page.js
	shellJS string

	shell = template.Must(template.New("page").Parse(shellHTML))
)

// Kind recognises a page that either command wrote.
var Kind = cli.MarkedReport("a page that flakehunt or snag wrote", `default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-`)

// A Page is what differs from one page to the next. Users' text reaches Body
// only through an html/template, and never reaches Style or Script.
type Page struct {
	Title  string
	Style  template.CSS // follows the shell's own
	Script template.JS  // runs once Body has been parsed
	Body   template.HTML
}

// Write writes the whole document.
//
// Its content security policy admits the one script by its hash, so markup that
// slipped into Body still could not run or fetch anything.
func (p Page) Write(w io.Writer) error {
	p.Style = template.CSS(shellCSS) + p.Style
	// Browsers hash the script after dropping the CRs that a Windows checkout adds.
	p.Script = template.JS(strings.ReplaceAll(shellJS+string(p.Script), "\r\n", "\n"))
	sum := sha256.Sum256([]byte(p.Script))
	return shell.Execute(w, struct {
		Page
		ScriptHash string
	}{p, base64.StdEncoding.EncodeToString(sum[:])})
}
