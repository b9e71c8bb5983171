//go:build e2e && linux

package main

import (
	"fmt"
	"io"
)

// A cluster writes a scenario whose nodes each have room for eight containers of 1 GB.
type cluster struct {
	w     io.Writer
	world string
	nodes int
	apps  int
}

const perNode, usualApps = 8, 10

var clusterShapes = []struct {
	name  string
	write func(*cluster)
}{
	{"one container a heartbeat", func(c *cluster) {
		c.start(false)
		c.submit("root.a", usualApps, perNode*c.nodes, 1)
		for range perNode {
			c.heartbeats()
		}
	}},
	{"a node filled by a heartbeat", func(c *cluster) { c.fill(usualApps) }},
	{"heartbeats of one node", func(c *cluster) {
		c.start(true)
		c.submit("root.a", usualApps, perNode*c.nodes, 1)
		for range c.nodes {
			c.step("heartbeat: 1")
			c.step("finish: {app: 1, count: 2}")
		}
	}},
	{"containers finishing", func(c *cluster) {
		c.fill(usualApps)
		for node := range c.nodes {
			c.step("finish: {app: %d, count: 4}", 1+node%usualApps)
			c.step("ask: {app: %d, count: 4, memory: 1GB, vcores: 1}", 1+node%usualApps)
			c.step("heartbeat: %d", 1+node)
		}
	}},
	{"preemption rounds", func(c *cluster) {
		c.fill(usualApps)
		c.submit("root.b", usualApps, perNode*c.nodes/2, 1)
		c.preempt(5)
	}},
	{"a monitor step for ten heartbeats", func(c *cluster) {
		c.fill(usualApps)
		c.submit("root.b", usualApps, perNode*c.nodes/2, 1)
		for node := range c.nodes {
			c.step("heartbeat: %d", node+1)
			if node%10 == 0 {
				c.step("advance: 3s")
				c.step("monitor: {}")
			}
		}
	}},
	{"reserved nodes", func(c *cluster) {
		c.start(true)
		c.submit("root.a", usualApps, 2*c.nodes, 3)
		c.heartbeats()
		c.submit("root.b", usualApps, c.nodes, 4)
		c.preempt(3)
	}},
	{"nodes leaving", func(c *cluster) {
		c.fill(usualApps)
		for node := 1; node <= c.nodes; node += 10 {
			c.step("leave: %d", node)
		}
		c.heartbeats()
	}},
	{"an app for ten nodes", func(c *cluster) { c.fill(c.nodes / 10) }},
	{"apps ending", func(c *cluster) {
		c.fill(usualApps)
		for node := range c.nodes / 10 {
			c.step("stop: %d", c.apps)
			c.submit("root.a", 1, perNode, 1)
			c.step("heartbeat: %d", 1+node)
		}
	}},
	{"a want at each heartbeat", func(c *cluster) {
		c.start(true)
		c.submit("root.a", usualApps, perNode*c.nodes, 1)
		for node := range c.nodes {
			c.step("{heartbeat: %d, want: {queue: root.a, running: %d}}", node+1, perNode*(node+1))
		}
	}},
}

func (c *cluster) step(format string, args ...any) { fmt.Fprintf(c.w, "  - "+format+"\n", args...) }

func (c *cluster) start(manyInAHeartbeat bool) {
	switch {
	case c.world == "fair":
		fmt.Fprintf(c.w, "fair:\n  assign_multiple: %t\n  dynamic_assign: false\n  reservable_nodes: 100\n  preemption: {utilization: 50}\n", manyInAHeartbeat)
		fmt.Fprint(c.w, "  queues: [{name: root.a}, {name: root.b, fair_timeout: 0, threshold: 100}]\n")
	case manyInAHeartbeat:
		fmt.Fprint(c.w, "capacity:\n  max_offswitch: -1\n")
	default:
		fmt.Fprint(c.w, "capacity:\n")
	}
	if c.world == "capacity" {
		fmt.Fprint(c.w, "  preemption: {}\n  queues: [{name: root.a, capacity: 50, user_limit_factor: 2, am_limit: 100}, {name: root.b, capacity: 50}]\n")
	}
	fmt.Fprint(c.w, "steps:\n")
	for node := range c.nodes {
		c.step("join: {node: %d, memory: %dGB, vcores: %[2]d}", node+1, perNode)
	}
}

// submit adds apps that want so many containers between them.
func (c *cluster) submit(queue string, apps, containers, gigabytes int) {
	for range apps {
		c.apps++
		c.step("submit: {app: %d, queue: %s}", c.apps, queue)
		c.step("ask: {app: %d, count: %d, memory: %dGB, vcores: 1}", c.apps, containers/apps, gigabytes)
	}
	if apps > 1 {
		c.step("monitor: {}")
	}
}

func (c *cluster) heartbeats() {
	for node := range c.nodes {
		c.step("heartbeat: %d", node+1)
	}
}

func (c *cluster) fill(apps int) {
	c.start(true)
	c.submit("root.a", apps, perNode*c.nodes, 1)
	c.heartbeats()
}

func (c *cluster) preempt(rounds int) {
	for range rounds {
		c.heartbeats()
		c.step("advance: 15s")
		c.step("monitor: {}")
	}
}
