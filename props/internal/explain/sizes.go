package explain

import (
	"fmt"
	"slices"

	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/props/scenario"
)

// sizeRules say which containers a scheduler gives out.
type sizeRules struct {
	least, step, most resource.Vector
	// fit is Dominant if vcores limit anything, as they always do in the fair scheduler.
	fit resource.Calculator
}

func sizeRulesOf(setup scenario.Setup) sizeRules {
	if setup.Fair != nil {
		config := setup.Fair.Config()
		return sizeRules{config.MinAllocation, config.Increment, config.MaxAllocation, resource.Dominant}
	}
	config := setup.Capacity.Config()
	return sizeRules{config.MinAllocation, config.MinAllocation, config.MaxAllocation, config.Calculator}
}

// round returns the container that a request gets.
func (r sizeRules) round(request resource.Vector) resource.Vector {
	request = request.Max(r.least)
	return resource.Vector{
		Memory: divideUp(request.Memory, r.step.Memory) * r.step.Memory,
		Vcores: divideUp(request.Vcores, r.step.Vcores) * r.step.Vcores,
	}.Min(r.most)
}

// roundDown returns the largest container within a size, or else the smallest there is.
func (r sizeRules) roundDown(size resource.Vector) resource.Vector {
	return r.round(resource.Vector{Memory: size.Memory - size.Memory%r.step.Memory, Vcores: size.Vcores - size.Vcores%r.step.Vcores})
}

func divideUp(a, b int64) int64 { return (a + b - 1) / b }

// chosen returns the container for a size that the user gave, or the smallest if it is zero.
func (r sizeRules) chosen(flag string, size Size, nodes Nodes) (resource.Vector, error) {
	request := resource.Vector(size)
	if !request.Fits(r.most) {
		return request, fmt.Errorf("%s is %v, but the configuration allows no container above %v", flag, size, Size(r.most))
	}
	container := r.round(request)
	if !slices.ContainsFunc(nodes, func(group NodeGroup) bool { return r.fit.Fits(container, group.Vector) }) {
		return request, fmt.Errorf("no node of -nodes %v holds a container of %v; a size without a unit is in MB", nodes, Size(container))
	}
	return container, nil
}

// UsualContainer returns the size of the containers that fill the cluster. Unless the user has chosen
// one, it has about the nodes' memory per vcore, so that neither resource runs out long before the other.
func UsualContainer(setup scenario.Setup, options Options) (resource.Vector, error) {
	rules := sizeRulesOf(setup)
	smallest, err := rules.chosen("-container", options.Container, options.Nodes)
	if err != nil || options.Container != (Size{}) {
		return smallest, err
	}
	memory := rules.most.Memory
	for _, group := range options.Nodes {
		memory = min(memory, group.Memory/group.Vcores*min(smallest.Vcores, group.Vcores))
	}
	return rules.roundDown(resource.Vector{Memory: memory}), nil
}

// Every reply lists all nodes and containers, so a large cluster is played as one node, with containers that each stand for many.
const (
	maxContainers           = 2000
	maxNodesTimesContainers = 60_000
	// sizeRatio is how much smaller each size of container is than the one before.
	sizeRatio = 16
)

// A layout is the cluster as scenarios play it, and the containers that they use.
// Each list of sizes has the largest first. The smaller ones take what the larger leave.
type layout struct {
	nodes  []resource.Vector
	merged bool
	// usual fills the cluster for the wait.
	usual []resource.Vector
	// forMemory gets a queue the most memory, and forVcores, unless it is empty, the most vcores.
	forMemory, forVcores []resource.Vector
}

func newLayout(options Options, rules sizeRules, usual, smallest resource.Vector) layout {
	total, roomiest := options.Nodes.Total(), rules.most
	for _, group := range options.Nodes {
		roomiest = roomiest.Min(group.Vector)
	}
	shapes := []resource.Vector{usual, usual}
	if options.Container == (Size{}) {
		shapes[1] = rules.roundDown(resource.Vector{Memory: roomiest.Memory})
		if rules.fit == resource.Dominant {
			shapes = append(shapes, rules.roundDown(resource.Vector{Vcores: roomiest.Vcores}))
		}
	}
	var l layout
	lists := []*[]resource.Vector{&l.usual, &l.forMemory, &l.forVcores}
	for i, shape := range shapes {
		count, nodes := rules.fit.Count(total, shape), options.Nodes.Count()
		l.merged = l.merged || count > maxContainers || nodes*max(count, nodes) > maxNodesTimesContainers
		for factor := divideUp(count, maxContainers); factor > 1; factor /= sizeRatio {
			*lists[i] = append(*lists[i], shape.Times(factor))
		}
		for size := shape; size != smallest; {
			*lists[i] = append(*lists[i], size)
			size = rules.roundDown(resource.Vector{Memory: size.Memory / sizeRatio, Vcores: size.Vcores / sizeRatio})
		}
		*lists[i] = append(*lists[i], smallest)
	}
	if l.merged {
		l.nodes = []resource.Vector{total}
		return l
	}
	for _, group := range options.Nodes {
		l.nodes = append(l.nodes, slices.Repeat([]resource.Vector{group.Vector}, int(group.Count))...)
	}
	return l
}

// largest returns a size that every container of the layout fits in.
func (l layout) largest() (size resource.Vector) {
	for _, other := range slices.Concat(l.usual, l.forMemory, l.forVcores) {
		size = size.Max(other)
	}
	return size
}
