package command

import (
	"bytes"
	"fmt"

	"github.com/snag/snag/internal/textfile"
	"github.com/snag/snag/props/internal/targets/hadoop/xmlconf"
	"github.com/snag/snag/props/internal/worlds/schedworld/workload"
	"github.com/snag/snag/props/scenario"
)

// loadConfig reads the file of -config, whose setup a search holds fixed.
func loadConfig(path string, warn func(warning string)) (scenario.Setup, error) {
	read, err := readConfig(path, xmlconf.Options{})
	for _, warning := range read.Warnings {
		warn(warning)
	}
	if err != nil || read.Fair == nil {
		return read.Setup, err
	}
	config := read.Fair.Config()
	for _, q := range config.Queues {
		if q.Max != nil && workload.ToFill(*q.Max, config.MaxAllocation) > workload.MostToFill(config) {
			warn(fmt.Sprintf("%s: no case takes %s to its maximum, which holds %d or more of the largest containers", path, q.Name, workload.MostToFill(config)))
		}
	}
	return read.Setup, nil
}

// readConfig takes a scheduler's XML or a scenario file.
func readConfig(path string, options xmlconf.Options) (xmlconf.Config, error) {
	text, err := textfile.Read(path)
	if err != nil {
		return xmlconf.Config{}, err
	}
	if xmlconf.IsXML(text) {
		return xmlconf.Read(path, text, options)
	}
	s, err := scenario.Parse(path, bytes.NewReader(text))
	return xmlconf.Config{Setup: s.Setup}, err
}
