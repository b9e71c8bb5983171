package failure_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/snag/snag/flakehunt/internal/failure"
)

const leaked = `found unexpected goroutines:
[Goroutine 6 in state chan receive, with example.com/m.worker on top of the stack:
example.com/m.worker(...)
	DIR/a_test.go:4
created by example.com/m.TestA in goroutine 5
	DIR/a_test.go:8 +0x99
 Goroutine 7 in state IO wait, 2 minutes, with internal/poll.runtime_pollWait on top of the stack:
internal/poll.runtime_pollWait(0x1, 0x72)
	/go/src/runtime/netpoll.go:351 +0x85
created by net/http.(*Transport).dialConn in goroutine 5
	/go/src/net/http/transport.go:1944 +0xa5
]`

func TestLongMessagesKeepWhatIsWrong(t *testing.T) {
	tree, inDir := treeWith(t, testFile)
	long := strings.Repeat("the same ", 40)
	testify := func(expected, actual, diff string) string {
		return "\n\tError Trace:\tDIR/a_test.go:4\n\tError:      \tNot equal: \n\t\texpected: " + expected + "\n\t\tactual  : " + actual +
			"\n\t\t\n\t\tDiff:\n\t\t--- Expected\n\t\t+++ Actual\n\t\t@@ -1,3 +1,3 @@\n" + diff + "\n\tTest:       \tTestA\n\tMessages:   \tport of x"
	}
	for message, want := range map[string]string{
		leaked: "goleak found goroutines still running (2): m.worker (chan receive), started at a_test.go:8; poll.runtime_pollWait (IO wait)",

		"mismatch (-want +got):\n  m.cfg{\n  \tName: \"" + long + "\",\n-\u00a0\tPort:  80,\n+\u00a0\tPort:  81,\n  }": "mismatch (-want +got): - Port: 80 | + Port: 81",
		"mismatch (-want +got):\n  []int{\n  \t1,\n+ \t2,\n  }":                                                        "mismatch (-want +got): + 2",
		"diff:\n-" + long + "one\n+" + long + "two":                                                                    "diff: - …e the same the same one | + …e the same the same two",

		testify("80", "81", "\t\t-80\n\t\t+81"):                                 "Not equal: expected: 80 actual : 81 Messages: port of x",
		testify(long, long, "\t\t  Name: x,\n\t\t- Port: 80,\n\t\t+ Port: 81,"): "Not equal: - Port: 80 | + Port: 81 Messages: port of x",

		"output differs\ngot:\n" + long + "\none\nwant:\n" + long + "\ntwo\nthree": "output differs at line 2, got: one | want: two",
		"want:\na\nb\ngot:\na":            "at line 2, want: b | got: (no line)",
		"got:\nfalse\nwant:\ntrue":        "got: false want: true",
		"problems:\n- no name\n- no port": "problems: - no name - no port",
	} {
		f, _ := failure.Failed(tree, "    a_test.go:4: "+strings.ReplaceAll(inDir(message), "\n", "\n        ")+"\n")
		require.Equal(t, want, f.Says)
	}
}
