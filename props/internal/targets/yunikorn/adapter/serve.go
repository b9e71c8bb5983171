//go:build ignore

package snag

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// A message is one request of Snag's protocol.
type message struct {
	Hello, Schedule, Exit *struct{}
	Quota                 *struct {
		Preemption struct {
			Enabled  bool
			Delay    int64
			LateExit bool `json:"late_exit"`
		}
		Queues []queue
	}
	SetNode *struct {
		Node     int64
		Size     amounts
		Cordoned bool
	} `json:"set_node"`
	Request          *request
	Leave            *struct{ Node int64 }
	Withdraw, Resize *struct {
		Ask  int64
		Size amounts
	}
	Stop        *struct{ App int64 }
	Advance     *struct{ By int64 }
	Reconfigure *struct{ Quota []queue }
}

var greeting = object{
	"name": "yunikorn", "supports": []string{"quota"}, "max_time": 24 * time.Hour.Milliseconds(),
	"features": []string{
		"preemption", "reservations", "user-limits", "app-limits", "backfill", "named-resources", "nested-queues", "maxima",
		"guarantees", "partial-guarantees", "whole-guarantees", "priorities", "priority-order", "preemption-delay", "late-exits",
		"protected-queues", "fences", "gangs", "pinned-asks", "node-changes", "resizing", "reconfiguring",
	},
}

type server struct {
	requests *bufio.Scanner
	replies  *json.Encoder
}

// TestServe answers the protocol. It is a test because only a test can start a synctest bubble.
func TestServe(t *testing.T) {
	debug.SetGCPercent(400)
	s := server{bufio.NewScanner(os.Stdin), json.NewEncoder(os.Stdout)}
	s.requests.Buffer(nil, 2<<20)
	for m := s.read(); ; {
		switch {
		case m.Quota != nil:
			synctest.Test(t, func(*testing.T) { m = s.playMany(m) })
			continue
		case m.Hello != nil:
			s.reply(greeting)
		default:
			s.reply(object{"error": "no scenario has been started"})
		}
		m = s.read()
	}
}

func (s server) read() (m message) {
	if !s.requests.Scan() {
		os.Exit(0)
	}
	if err := json.Unmarshal(s.requests.Bytes(), &m); err != nil {
		panic(err)
	}
	return m
}

func (s server) reply(reply any) {
	if err := s.replies.Encode(reply); err != nil {
		os.Exit(0) // Snag has gone.
	}
}

// playMany answers scenarios with one scheduler, since a new one takes longer to clear its 16 MB for events than a
// scenario takes to play. It ends before expired apps pile up, and returns the first request that it has not answered.
func (s server) playMany(m message) message {
	c := newCluster()
	defer c.stop()
	for end := time.Now().Add(30 * 24 * time.Hour); m.Quota != nil && time.Now().Before(end); {
		m = s.play(c, m)
		c.unregister()
	}
	return m
}

// play answers one scenario, and returns the first request that is no part of it.
func (s server) play(c *cluster, setup message) message {
	p := setup.Quota.Preemption
	err := c.register(settings{Preemption: p.Enabled, LateExit: p.LateExit, Delay: time.Duration(p.Delay) * time.Millisecond, Queues: setup.Quota.Queues})
	if err == nil {
		err = checkQueues(setup.Quota.Queues)
	}
	var reply any = object{"ok": true}
	var sent []tally
	for {
		switch {
		case errors.Is(err, errEndless):
			reply = object{"error": err.Error()}
		case err != nil:
			reply = object{"unsupported": err.Error()}
		}
		s.reply(reply)
		m := s.read()
		if m.Quota != nil || m.Hello != nil {
			return m
		}
		if err == nil {
			err = c.do(m)
		}
		if err == nil {
			r := report{c.takeDecisions(), c.tallies()}
			// When nothing has happened, the same tallies would only be judged again.
			if (m.Advance != nil || m.Schedule != nil) && r.Decisions == nil && slices.EqualFunc(r.Tallies, sent, sameTally) {
				r.Tallies = nil
			} else {
				sent = r.Tallies
			}
			reply = r
		}
	}
}

type report struct {
	Decisions []decision `json:"decisions,omitempty"`
	Tallies   []tally    `json:"tallies,omitempty"`
}

func sameTally(a, b tally) bool {
	return a.App == b.App && maps.Equal(a.Used, b.Used) && maps.Equal(a.Waiting, b.Waiting) && maps.Equal(a.Exiting, b.Exiting) && maps.Equal(a.Free, b.Free)
}

func (c *cluster) do(m message) error {
	switch {
	case m.SetNode != nil:
		c.setNode(m.SetNode.Node, m.SetNode.Size, m.SetNode.Cordoned)
		return checkNames(m.SetNode.Size)
	case m.Leave != nil:
		c.leave(m.Leave.Node)
	case m.Request != nil && !userName.MatchString(m.Request.User):
		return fmt.Errorf("YuniKorn takes no user named %q", m.Request.User)
	case m.Request != nil:
		c.request(*m.Request)
		return checkNames(m.Request.Size)
	case m.Withdraw != nil:
		c.withdraw(m.Withdraw.Ask)
	case m.Resize != nil:
		c.resize(m.Resize.Ask, m.Resize.Size)
		return checkNames(m.Resize.Size)
	case m.Exit != nil:
		c.exit()
	case m.Stop != nil:
		c.stopApp(m.Stop.App)
	case m.Advance != nil:
		c.advance(time.Duration(m.Advance.By) * time.Millisecond)
	case m.Reconfigure != nil:
		return errors.Join(checkQueues(m.Reconfigure.Quota), c.reconfigure(m.Reconfigure.Quota))
	case m.Schedule != nil:
		return c.schedule()
	default:
		return errors.New("a step that the quota world does not have")
	}
	return nil
}

var userName = regexp.MustCompile(`^[_a-zA-Z][a-zA-Z0-9:#/_.@-]*[$]?$`)

// checkQueues refuses what YuniKorn's configuration cannot say.
func checkQueues(queues []queue) (err error) {
	for i, q := range queues {
		leaf := true
		for _, other := range queues[i+1:] {
			leaf = leaf && !strings.HasPrefix(other.Name, q.Name+".")
		}
		switch {
		case leaf && q.Protected && q.Fence:
			return fmt.Errorf("%s is protected and fenced, and a YuniKorn queue has one preemption policy", q.Name)
		case len(q.Max) > 0 && len(q.Max.resource().Resources) == 0:
			return fmt.Errorf("the maximum of %s is all zeros, which YuniKorn takes for none", q.Name)
		case len(q.Guaranteed) > 0 && len(q.Guaranteed.resource().Resources) == 0:
			return fmt.Errorf("the guarantee of %s is all zeros, which YuniKorn takes for none", q.Name)
		}
		err = errors.Join(err, checkNames(q.Guaranteed), checkNames(q.Max), checkNames(q.UserMax))
	}
	return err
}

func checkNames(a amounts) error {
	if _, listed := a["vcore"]; listed {
		return errors.New(`"vcore" is YuniKorn's name for what scenarios call vcores`)
	}
	return nil
}
