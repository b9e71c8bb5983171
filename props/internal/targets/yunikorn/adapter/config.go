//go:build ignore

package snag

import (
	"cmp"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/apache/yunikorn-core/pkg/common/resources"
	"github.com/apache/yunikorn-core/pkg/scheduler/ugm"
	siCommon "github.com/apache/yunikorn-scheduler-interface/lib/go/common"
	"github.com/apache/yunikorn-scheduler-interface/lib/go/si"
)

// amounts holds quantities by resource. They go to YuniKorn as they are, with vcores as its vcore.
type amounts map[string]int64

func theirName(resource string) string {
	if resource == "vcores" {
		return siCommon.CPU
	}
	return resource
}

func (a amounts) resource() *si.Resource {
	r := &si.Resource{Resources: map[string]*si.Quantity{}}
	for _, name := range slices.Sorted(maps.Keys(a)) {
		if a[name] != 0 {
			r.Resources[theirName(name)] = &si.Quantity{Value: a[name]}
		}
	}
	return r
}

func (a amounts) config() map[string]string {
	quantities := map[string]string{}
	for name, quantity := range a {
		quantities[theirName(name)] = strconv.FormatInt(quantity, 10)
		if name == "vcores" {
			quantities[siCommon.CPU] += "m" // A bare number would be multiplied by 1000.
		}
	}
	return quantities
}

type settings struct {
	Preemption, LateExit bool
	Delay                time.Duration
	// Queues has root first, and parents before their children.
	Queues []queue
}

type queue struct {
	Name             string
	Guaranteed, Max  amounts
	UserMax          amounts `json:"user_max"`
	MaxApps          uint64  `json:"max_apps"`
	Protected, Fence bool
}

var noHealthChecks = map[string]string{"health.checkInterval": "0s"}

type object = map[string]any

// config returns the text of queues.yaml, as JSON.
func (s settings) config() string {
	text, err := json.Marshal(object{"partitions": []object{{
		"name": "default", "preemption": object{"enabled": s.Preemption}, "queues": []object{s.queueConfig(s.Queues[0], 0)},
	}}})
	if err != nil {
		panic(err)
	}
	return string(text)
}

func (s settings) queueConfig(q queue, parentMaxApps uint64) object {
	// YuniKorn wants a limit on apps repeated below the queue that sets it.
	maxApps := min(cmp.Or(q.MaxApps, parentMaxApps), cmp.Or(parentMaxApps, q.MaxApps))
	properties := object{"preemption.delay": max(s.Delay, time.Nanosecond).String()}
	config := object{"name": q.Name[strings.LastIndexByte(q.Name, '.')+1:], "submitacl": "*", "maxapplications": maxApps, "properties": properties}
	var children []object
	for _, child := range s.Queues[1:] {
		if child.Name[:strings.LastIndexByte(child.Name, '.')] == q.Name {
			children = append(children, s.queueConfig(child, maxApps))
		}
	}
	switch {
	case children != nil:
		config["queues"] = children
		if q.Fence {
			properties["preemption.policy"] = "fence"
		}
	case q.Protected: // Each leaf below a protected queue is marked too.
		properties["preemption.policy"] = "disabled"
	case q.Fence:
		properties["preemption.policy"] = "fence"
	}
	if q.Name != "root" {
		config["resources"] = object{"guaranteed": q.Guaranteed.config(), "max": q.Max.config()}
	}
	if len(q.UserMax) > 0 {
		config["limits"] = []object{{"limit": "each user", "users": []string{"*"}, "maxresources": q.UserMax.config()}}
	}
	return config
}

// A tally is what YuniKorn's own books say of a node, queue, app or user.
type tally struct {
	Node    int64   `json:"node,omitempty"`
	Queue   string  `json:"queue,omitempty"`
	App     int64   `json:"app,omitempty"`
	User    string  `json:"user,omitempty"`
	Used    amounts `json:"used,omitzero"`
	Exiting amounts `json:"exiting,omitzero"`
	Waiting amounts `json:"waiting,omitzero"`
	Free    amounts `json:"free,omitzero"`
}

func amountsOf(r *resources.Resource) amounts {
	a := amounts{}
	if r == nil {
		return a
	}
	for name, quantity := range r.Resources {
		if name == siCommon.CPU {
			name = "vcores"
		}
		if quantity != 0 {
			a[name] = int64(quantity)
		}
	}
	return a
}

func (c *cluster) tallies() (all []tally) {
	p := c.partition()
	for _, id := range slices.Sorted(maps.Keys(c.nodes)) {
		node := p.GetNode(name("node", id))
		all = append(all, tally{Node: id, Used: amountsOf(node.GetAllocatedResource()), Free: amountsOf(node.GetAvailableResource())})
	}
	for _, settings := range c.settings.Queues {
		q := p.GetQueue(settings.Name)
		all = append(all, tally{Queue: settings.Name, Used: amountsOf(q.GetAllocatedResource()), Waiting: amountsOf(q.GetPendingResource()), Exiting: amountsOf(q.GetPreemptingResource())})
	}
	var apps []tally
	for _, app := range p.GetApplications() {
		used := resources.Add(app.GetAllocatedResource(), app.GetPlaceholderResource())
		apps = append(apps, tally{App: idOf(app.ApplicationID), Used: amountsOf(used), Waiting: amountsOf(app.GetPendingResource())})
	}
	slices.SortFunc(apps, func(a, b tally) int { return cmp.Compare(a.App, b.App) })
	all = append(all, apps...)
	for _, user := range slices.Sorted(maps.Keys(c.users)) {
		all = append(all, tally{User: user, Used: amountsOf(usedBy(ugm.GetUserManager().GetUserResources, user))})
	}
	return all
}

// usedBy calls a getter whose parameter is a user's name in some releases, and a struct with that name in others.
func usedBy[User any](get func(User) *resources.Resource, name string) *resources.Resource {
	var user User
	field := reflect.ValueOf(&user).Elem()
	if field.Kind() == reflect.Struct {
		field = field.FieldByName("User")
	}
	field.SetString(name)
	return get(user)
}
