package command

import (
	"bytes"

	"github.com/snag/snag/internal/sched/xmlconf"
	"github.com/snag/snag/internal/textfile"
	"github.com/snag/snag/props/scenario"
)

// loadConfig reads the file of -config, whose setup a search holds fixed.
func loadConfig(path string, warn func(warning string)) (scenario.Setup, error) {
	text, err := textfile.Read(path)
	if err != nil {
		return scenario.Setup{}, err
	}
	if xmlconf.IsXML(text) {
		return xmlconf.Read(path, text, warn)
	}
	s, err := scenario.Parse(path, bytes.NewReader(text))
	return s.Setup, err
}
