// Package share holds the fair scheduler's arithmetic: how siblings are ordered
// and how a parent's share is divided among them.
package share

import (
	"cmp"
	"math"

	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/internal/sched/scale"
)

// Policy is how a queue treats its children or apps.
type Policy uint8

// The policies, in the order of core/fair's.
const (
	Fair Policy = iota
	DRF
	FIFO
)

// Entry is a queue or an app among its siblings.
type Entry struct {
	Used, Demand, Min, Max resource.Vector
	Weight                 float64
	// Age is lower for the older entry. It breaks ties, so siblings must differ.
	Age int64
	// Share is set by Divide.
	Share resource.Vector
}

// Below reports whether used counts as less than share under the policy.
func (p Policy) Below(total, used, share resource.Vector) bool {
	if p == DRF {
		return scale.Largest(total, used) < scale.Largest(total, share)
	}
	return used.Memory < share.Memory
}

// Order returns −1 if a is served before b, and +1 if after.
func Order(p Policy, total resource.Vector, a, b *Entry) int {
	switch p {
	case Fair:
		return cmp.Or(orderByMemory(a, b), cmp.Compare(a.Age, b.Age))
	case DRF:
		return OrderDominant(total, a, b, Needy(total, a, a.Used), Needy(total, b, b.Used))
	}
	return cmp.Compare(a.Age, b.Age)
}

func orderByMemory(a, b *Entry) int {
	byDemand := trueFirst(a.Demand.Memory > 0, b.Demand.Memory > 0)
	if byDemand != 0 {
		return byDemand
	}
	aMin, bMin := min(a.Min.Memory, a.Demand.Memory), min(b.Min.Memory, b.Demand.Memory)
	aNeedy, bNeedy := a.Used.Memory < aMin, b.Used.Memory < bMin
	order := trueFirst(aNeedy, bNeedy)
	if aNeedy && bNeedy {
		order = cmp.Compare(ratio(a.Used.Memory, aMin), ratio(b.Used.Memory, bMin))
	}
	return cmp.Or(order, orderByWeight(float64(a.Used.Memory), float64(b.Used.Memory), a, b))
}

// Needy reports whether used is below e's minimum in e's dominant resource.
func Needy(total resource.Vector, e *Entry, used resource.Vector) bool {
	k, _, _ := dominant(total, e.Used)
	return used.Of(k) < e.Min.Of(k)
}

// OrderDominant is the DRF order, given which of the two are needy.
func OrderDominant(total resource.Vector, a, b *Entry, aNeedy, bNeedy bool) int {
	aKind, aHigh, aLow := dominant(total, a.Used)
	bKind, bHigh, bLow := dominant(total, b.Used)
	order := trueFirst(aNeedy, bNeedy)
	switch {
	case aNeedy && bNeedy:
		order = cmp.Compare(ratio(a.Used.Of(aKind), a.Min.Of(aKind)), ratio(b.Used.Of(bKind), b.Min.Of(bKind)))
	case order == 0:
		order = cmp.Or(orderByWeight(aHigh, bHigh, a, b), orderByWeight(aLow, bLow, a, b))
	}
	return cmp.Or(order, cmp.Compare(a.Age, b.Age))
}

func dominant(total, used resource.Vector) (k resource.Kind, high, low float64) {
	memory, vcores := ratio(used.Memory, total.Memory), ratio(used.Vcores, total.Vcores)
	if memory > vcores {
		return resource.Memory, memory, vcores
	}
	return resource.Vcores, vcores, memory
}

// orderByWeight compares usage per weight, with zero weights last.
func orderByWeight(aUsed, bUsed float64, a, b *Entry) int {
	if a.Weight > 0 && b.Weight > 0 {
		return cmp.Compare(aUsed/a.Weight, bUsed/b.Weight)
	}
	return cmp.Or(trueFirst(a.Weight > 0, b.Weight > 0), cmp.Compare(aUsed, bUsed))
}

func ratio(a, b int64) float64 {
	if b == 0 {
		return 0
	}
	return float64(a) / float64(b)
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

// Divide sets the Share of each entry. Under FIFO the first gets everything.
func Divide(p Policy, total resource.Vector, entries []*Entry) {
	var memory, vcores float64
	if p != FIFO {
		memory = perWeight(resource.Memory, total.Memory, entries)
	}
	if p == DRF {
		vcores = perWeight(resource.Vcores, total.Vcores, entries)
	}
	for i, e := range entries {
		e.Share = resource.Vector{}
		switch {
		case p == DRF:
			e.Share = resource.Vector{Memory: e.part(resource.Memory, memory), Vcores: e.part(resource.Vcores, vcores)}
		case p == Fair:
			e.Share.Memory = e.part(resource.Memory, memory)
		case i == 0:
			e.Share = total
		}
	}
}

func (e *Entry) part(k resource.Kind, perWeight float64) int64 {
	return int64(min(float64(e.Max.Of(k)), max(float64(e.Min.Of(k)), e.Weight*perWeight)))
}

const (
	maxDoublings = 1000 // float64 holds 2^1000
	bisections   = 25
)

// perWeight finds the amount per unit of weight that just uses up total, or
// fills every maximum.
func perWeight(k resource.Kind, total int64, entries []*Entry) float64 {
	handedOut := func(perWeight float64) (sum int64) {
		for _, e := range entries {
			sum += min(e.part(k, perWeight), total+1)
		}
		return sum
	}
	goal := min(total, handedOut(math.MaxFloat32))
	if handedOut(0) >= goal {
		return 0
	}
	low, high := 0.0, 1.0
	for i := 0; i < maxDoublings && handedOut(high) < goal; i++ {
		high *= 2
	}
	for range bisections {
		mid := (low + high) / 2
		switch sum := handedOut(mid); {
		case sum == goal:
			return mid
		case sum < goal:
			low = mid
		default:
			high = mid
		}
	}
	return high
}
