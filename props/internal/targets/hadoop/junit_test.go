package hadoop

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/snag/snag/props/internal/rule"
	"github.com/snag/snag/props/internal/worlds/planworld"
	"github.com/snag/snag/props/scenario"
)

// awkward passes on Hadoop, and has text that is hard to put into Java.
const awkward = `
plan: {capacity: {memory: 4GB, vcores: 4}, policy: no-overcommit}
steps:
  - add: {id: 1, user: "a\"\\u000a\n*/é€", period: 1h, intervals: [{from: 2026-03-01T00:30:00Z, to: 2026-03-01T03:00:00Z, memory: 1GB, vcores: 1}]}
  - add: {id: 2, user: b, intervals: [{from: 2026-03-01T00:00:00Z, to: 2026-03-01T01:00:00Z, memory: 2GB, vcores: 1}]}
  - load: {at: 2026-03-01T00:45:00Z}
`

func awkwardTest(t *testing.T, version string) string {
	s, err := scenario.Parse("awkward", strings.NewReader(awkward))
	require.NoError(t, err)
	violation := rule.Violation{Step: 2, Message: "user " + s.Steps[0].Add.User}
	return string(junitWriter{version}.attach("awkward-1", rule.PlayLocally(s, planworld.World.Reference), violation)["TestAwkward1.java"])
}

func TestJUnitKeepsTextAsText(t *testing.T) {
	java := awkwardTest(t, "3.5.0")
	require.Contains(t, java, `"a\042\134u000a\012*/\351\u20ac"`)
	require.NotRegexp(t, `[^\\]\\u000a`, java, "Java would end a comment's line here")
	require.Contains(t, java, "assertEquals(Resource.newInstance(3072, 3), plan.getTotalCommittedResources(1772325900000L));")
}

func TestJUnitFollowsTheRelease(t *testing.T) {
	require.Contains(t, awkwardTest(t, "3.3.6"), "import org.junit.Test;")
	require.Contains(t, awkwardTest(t, "3.5.0-SNAPSHOT"), "import org.junit.jupiter.api.Test;")
}
