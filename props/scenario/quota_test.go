package scenario_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/snag/snag/props/scenario"
)

func TestAmountsAreReadAsPeopleWriteThem(t *testing.T) {
	s, err := scenario.Parse("f", strings.NewReader("quota: {}\nsteps: [{set_node: {node: 1, size: {Memory: 4Gi, VCores: 2, nvidia.com/gpu: 1}}}]"))
	require.NoError(t, err)
	assert.Contains(t, s.String(), `size: {memory: 4096, vcores: 2, "nvidia.com/gpu": 1}`)
	setup, err := json.Marshal(s.Setup)
	require.NoError(t, err)
	assert.Contains(t, string(setup), `"queues":[{"name":"root","guaranteed":{},"max":{},"user_max":{},"max_apps":0,"protected":false,"fence":false},{"name":"root.default"`)
}

func TestBadQuotaFilesNameTheCauseAndLine(t *testing.T) {
	const head = "quota: {queues: [{name: root.a}]}\nsteps:\n  - request: {ask: 1, count: 2, app: 1, queue: root.a, size: {gpu: 1}}\n  - "
	for text, want := range map[string]string{
		head + "request: {ask: 2, app: 2, queue: root.a, size: {gpu: 1}}":             "f:4: steps: ask 2 was requested before",
		head + "request: {ask: 3, app: 1, queue: root.a, size: {gpu: 1}, gang: true}": "a gang needs an app of its own",
		head + "request: {ask: 3, app: 1, queue: root.a, size: {gpu: 1}, user: v}":    "another queue or user needs another app",
		head + "request: {ask: 3, app: 2, queue: root, size: {gpu: 1}}":               `"root" is not a leaf queue`,
		head + "request: {ask: 3, app: 2, queue: root.a}":                             "expected some of a resource",
		head + "resize: {ask: 1, size: {gpu: 1, GPU: 2}}":                             `"gpu" is given twice`,
		head + "resize: {ask: 1, size: {gpu: -1}}":                                    "expected at least 0",
		head + "resize: {ask: 1, size: {gpu:1}}":                                      "YAML needs a space after a colon",
		head + "resize: {ask: 1, size: 4}":                                            "expected a mapping of resources",
		head + "withdraw: 3":                                                          "no earlier step adds ask 3",
		head + "heartbeat: 1":                                                         `the quota world has no "heartbeat"`,

		"quota:\n  queues:\n    - {name: root.a}\n    - {name: root.b, guaranteed: {gpu: 2}, max: {gpu: 1}}":          "f:4: quota: queues: queue root.b: 2 gpu is guaranteed in it",
		"quota:\n  queues:\n    - {name: root.a, guaranteed: {gpu: 1}}\n    - {name: root.a.b, guaranteed: {gpu: 2}}": "f:3: quota: queues: queue root.a: the queues below it are guaranteed 2 gpu",
	} {
		_, err := scenario.Parse("f", strings.NewReader(text))
		assert.ErrorContains(t, err, want)
	}
}
