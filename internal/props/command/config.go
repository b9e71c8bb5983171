package command

import "github.com/snag/snag/props/scenario"

// loadConfig reads the file of -config, whose setup a search holds fixed.
func loadConfig(path string, _ func(warning string)) (scenario.Setup, error) {
	s, err := scenario.Load(path)
	return s.Setup, err
}
