//go:build ignore

package snag

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing/synctest"
	"time"

	"github.com/apache/yunikorn-core/pkg/handler"
	"github.com/apache/yunikorn-core/pkg/log"
	"github.com/apache/yunikorn-core/pkg/rmproxy/rmevent"
	"github.com/apache/yunikorn-core/pkg/scheduler"
	"github.com/apache/yunikorn-core/pkg/scheduler/ugm"
	"github.com/apache/yunikorn-scheduler-interface/lib/go/si"
	"go.uber.org/zap"
)

const (
	rmID      = "rm"
	partition = "[rm]default"
	// spareCycles bounds the cycles of one schedule step, beyond four for each ask.
	spareCycles = 200
	// A cycle tries to preempt for this many asks of a queue, and leaves the others to the next.
	preemptionsPerCycle = 10
)

// A cluster plays the Kubernetes shim for one scheduler. It must be used inside a synctest bubble.
type cluster struct {
	scheduler *scheduler.Scheduler
	settings  settings
	nodes     map[int64]bool
	pods      map[int64]*pod
	users     map[string]bool
	// reserved holds the node of each reservation, by ask.
	reserved map[int64]int64
	// owners holds the id of the pod whose ask has a number, where the two differ.
	owners map[int64]int64

	// events are those that the scheduler has sent, and the shim has not acted on yet.
	events    chan any
	decisions []decision
}

// A pod is an ask that has not ended.
type pod struct {
	request
	// number is in the key of its ask. It is the id, until the ask of one member of a gang replaces the placeholder of another.
	id, number int64
	node       int64 // 0 while it waits
	// placeholder says that the scheduler knows the pod, a member of a gang, by its placeholder; replacing, that it knows both.
	placeholder, replacing bool
	victim                 bool
}

// A decision is something that the scheduler did with an ask.
type decision struct {
	Action string `json:"action"`
	Ask    int64  `json:"ask"`
	Node   int64  `json:"node,omitempty"`
	For    int64  `json:"for,omitempty"`
}

// newCluster starts a scheduler. The caller must stop it.
func newCluster() *cluster {
	log.InitializeLogger(zap.NewNop(), &zap.Config{Level: zap.NewAtomicLevel()})
	c := &cluster{scheduler: scheduler.NewScheduler(), events: make(chan any, 64)}
	c.scheduler.StartService(handler.EventHandlers{RMProxyEventHandler: c}, true)
	c.stopNodeMetrics()
	return c
}

// register creates the partition, with no nodes or apps.
func (c *cluster) register(s settings) error {
	users := ugm.GetUserManager() // It is shared by the process.
	users.ClearUserTrackers()
	users.ClearGroupTrackers()
	users.ClearConfigLimits()
	*c = cluster{
		scheduler: c.scheduler, events: c.events, settings: s,
		nodes: map[int64]bool{}, pods: map[int64]*pod{}, users: map[string]bool{}, reserved: map[int64]int64{}, owners: map[int64]int64{},
	}
	result := make(chan *rmevent.Result, 1)
	c.send(&rmevent.RMRegistrationEvent{Channel: result, Registration: &si.RegisterResourceManagerRequest{RmID: rmID, PolicyGroup: "queues", Config: s.config(), ExtraConfig: noHealthChecks}})
	return outcome(result)
}

// stopNodeMetrics saves a wake-up for every second that the clock moves. The monitor only updates metrics.
func (c *cluster) stopNodeMetrics() {
	field := reflect.ValueOf(c.scheduler)
	for _, name := range []string{"nodesMonitor", "ticker"} {
		field = field.Elem().FieldByName(name)
		if field.Kind() != reflect.Pointer || field.IsNil() {
			return
		}
	}
	if field.Type() == reflect.TypeFor[*time.Ticker]() {
		(*time.Ticker)(field.UnsafePointer()).Stop()
	}
}

func outcome(result chan *rmevent.Result) error {
	r := <-result
	if !r.Succeeded {
		return fmt.Errorf("YuniKorn refuses the configuration: %s", r.Reason)
	}
	return nil
}

// unregister removes the partition, and lets its timers run out. The clock is then at a whole hour, as at the start.
func (c *cluster) unregister() {
	go c.scheduler.GetClusterContext().Stop()
	end := time.After(time.Until(time.Now().Truncate(time.Hour).Add(2 * time.Hour)))
	for {
		select {
		case event := <-c.events:
			acknowledge(event)
		case <-end:
			return
		}
	}
}

func (c *cluster) stop() {
	c.unregister()
	c.scheduler.Stop()
}

// HandleEvent receives the scheduler's events, on its goroutines.
func (c *cluster) HandleEvent(event any) { c.events <- event }

func acknowledge(event any) {
	switch e := event.(type) {
	case *rmevent.RMNewAllocationsEvent:
		e.Channel <- &rmevent.Result{Succeeded: true}
	case *rmevent.RMReleaseAllocationEvent:
		e.Channel <- &rmevent.Result{Succeeded: true}
	}
}

func (c *cluster) send(event any) {
	c.scheduler.HandleEvent(event)
	c.settle()
}

// settle lets the scheduler finish what it is doing, and then acts on its events. It reports whether there were any.
func (c *cluster) settle() bool {
	var events []any
	for synctest.Wait(); len(c.events) > 0; synctest.Wait() {
		events = append(events, <-c.events)
		acknowledge(events[len(events)-1])
	}
	// Everything is noted before anything is answered, so that the decisions are in the scheduler's order.
	var answers []func()
	for _, event := range events {
		answers = append(answers, c.note(event)...)
	}
	for _, answer := range answers {
		answer()
	}
	return len(events) > 0
}

func (c *cluster) note(event any) (answers []func()) {
	switch e := event.(type) {
	case *rmevent.RMNewAllocationsEvent:
		for _, a := range e.Allocations {
			c.noteAllocation(a)
		}
	case *rmevent.RMReleaseAllocationEvent:
		for _, r := range e.ReleasedAllocations {
			answers = append(answers, c.noteRelease(r))
		}
	case *rmevent.RMRejectedAllocationEvent:
		for _, r := range e.RejectedAllocations {
			c.reject(c.podOf(r.AllocationKey))
		}
	}
	return answers
}

func (c *cluster) noteAllocation(a *si.Allocation) {
	d := decision{Action: "start", Ask: c.podOf(a.AllocationKey), Node: idOf(a.NodeID)}
	if a.Placeholder {
		d.Action = "hold"
	}
	c.decisions = append(c.decisions, d)
	p := c.pods[d.Ask]
	if p != nil {
		p.node, p.placeholder, p.replacing = d.Node, a.Placeholder, false
	}
}

// noteRelease returns what the shim does about a release.
func (c *cluster) noteRelease(r *si.AllocationRelease) func() {
	id := c.podOf(r.AllocationKey)
	p := c.pods[id]
	switch r.TerminationType {
	case si.TerminationType_PREEMPTED_BY_SCHEDULER:
		// The message ends with the key of the claimant.
		c.decisions = append(c.decisions, decision{Action: "preempt", Ask: id, For: c.podOf(lastWord(r.Message))})
		if p != nil {
			p.victim = true
		}
		if c.settings.LateExit {
			return func() {}
		}
		return func() { c.withdraw(id) }
	case si.TerminationType_PLACEHOLDER_REPLACED:
		// The message ends with the key of the ask that takes the place. Members are alike, so the two pods swap asks.
		other := c.pods[c.podOf(lastWord(r.Message))]
		if p != nil && other != nil {
			p.number, other.number = other.number, p.number
			c.owners[p.number], c.owners[other.number] = p.id, other.id
		}
	case si.TerminationType_TIMEOUT:
		c.reject(id)
	case si.TerminationType_STOPPED_BY_RM:
		return func() {}
	}
	return func() { c.release(r.ApplicationID, r.AllocationKey, r.TerminationType) }
}

// reject deletes a pod. The shim takes no notice if it is told so twice.
func (c *cluster) reject(id int64) {
	if c.pods[id] != nil {
		c.decisions = append(c.decisions, decision{Action: "reject", Ask: id})
		delete(c.pods, id)
	}
}

func name(kind string, id int64) string { return kind + "-" + strconv.FormatInt(id, 10) }

// idOf returns the number at the end of a name, or 0.
func idOf(name string) int64 {
	id, _ := strconv.ParseInt(name[strings.LastIndexByte(name, '-')+1:], 10, 64)
	return id
}

func lastWord(text string) string { return text[strings.LastIndexByte(text, ' ')+1:] }

// podOf returns the id of the pod that an allocation key belongs to, or 0.
func (c *cluster) podOf(key string) int64 {
	if strings.HasPrefix(key, "placeholder") {
		return idOf(key)
	}
	return cmp.Or(c.owners[idOf(key)], idOf(key))
}

func (c *cluster) release(app, key string, why si.TerminationType) {
	release := &si.AllocationRelease{PartitionName: partition, ApplicationID: app, AllocationKey: key, TerminationType: why}
	c.send(&rmevent.RMUpdateAllocationEvent{Request: &si.AllocationRequest{RmID: rmID, Releases: &si.AllocationReleasesRequest{AllocationsToRelease: []*si.AllocationRelease{release}}}})
}

// podsWhere lists pods by id.
func (c *cluster) podsWhere(matches func(*pod) bool) (pods []*pod) {
	for _, p := range c.pods {
		if matches(p) {
			pods = append(pods, p)
		}
	}
	slices.SortFunc(pods, func(a, b *pod) int { return cmp.Compare(a.id, b.id) })
	return pods
}

func (c *cluster) partition() *scheduler.PartitionContext {
	return c.scheduler.GetClusterContext().GetPartition(partition)
}

// noteReservations turns the changes to the nodes' reservations into decisions, and reports whether there were any.
func (c *cluster) noteReservations() bool {
	now := map[int64]int64{}
	for _, node := range c.partition().GetNodes() {
		for _, reservation := range node.GetReservations() {
			_, _, ask := reservation.GetObjects()
			now[c.podOf(ask.GetAllocationKey())] = idOf(node.NodeID)
		}
	}
	if maps.Equal(now, c.reserved) {
		return false
	}
	for _, id := range slices.Sorted(maps.Keys(c.reserved)) {
		if now[id] == 0 && c.pods[id] != nil && c.pods[id].node == 0 {
			c.decisions = append(c.decisions, decision{Action: "unreserve", Ask: id})
		}
	}
	for _, id := range slices.Sorted(maps.Keys(now)) {
		if now[id] != c.reserved[id] && c.pods[id] != nil {
			c.decisions = append(c.decisions, decision{Action: "reserve", Ask: id, Node: now[id]})
		}
	}
	c.reserved = now
	return true
}

// takeDecisions returns what the scheduler has done since the last call.
func (c *cluster) takeDecisions() []decision {
	c.noteReservations()
	taken := c.decisions
	c.decisions = nil
	return taken
}
