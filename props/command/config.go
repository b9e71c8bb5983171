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
	setup, err := readConfig(path, warn)
	if err != nil || setup.Fair == nil {
		return setup, err
	}
	config := setup.Fair.Config()
	for _, q := range config.Queues {
		if q.Max != nil && workload.ToFill(*q.Max, config.MaxAllocation) > workload.MostToFill {
			warn(fmt.Sprintf("%s: no case takes %s to its maximum, which holds %d or more of the largest containers", path, q.Name, workload.MostToFill))
		}
	}
	return setup, nil
}

func readConfig(path string, warn func(warning string)) (scenario.Setup, error) {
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
