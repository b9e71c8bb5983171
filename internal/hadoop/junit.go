package hadoop

import "github.com/snag/snag/internal/props/rule"

type junitWriter struct{ version string }

func (junitWriter) attach(string, *rule.Run, rule.Violation) map[string][]byte { return nil }
