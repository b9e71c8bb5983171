package explain

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/snag/snag/core/cluster"
	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/internal/units"
	"github.com/snag/snag/props/internal/schema"
)

// A NodeGroup is a number of equal nodes.
type NodeGroup struct {
	Count int64 `json:"count"`
	resource.Vector
}

// Nodes is a cluster. As a flag it takes "20x64GB/16", or several of those with commas between them.
type Nodes []NodeGroup

const maxNodes = 1_000_000

var nodeGroup = regexp.MustCompile(`^(?:(\d+)\s*[xX×*])?(.*/.*)$`)

// Set adds the nodes that the text describes.
func (n *Nodes) Set(text string) error {
	for part := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' || r == '+' }) {
		match := nodeGroup.FindStringSubmatch(strings.TrimSpace(part))
		if match == nil {
			return fmt.Errorf("got %q; expected COUNTxMEMORY/VCORES, as in 20x64GB/16", part)
		}
		group := NodeGroup{Count: 1}
		if match[1] != "" {
			group.Count, _ = strconv.ParseInt(match[1], 10, 32) // digits only; an overflow gives the largest value
		}
		if err := (*Size)(&group.Vector).Set(match[2]); err != nil {
			return err
		}
		if group.Count < 1 || n.Count()+group.Count > maxNodes {
			return fmt.Errorf("expected from 1 to %s nodes", units.Count(maxNodes))
		}
		*n = append(*n, group)
		if !n.Total().Fits(resource.Vector{Memory: cluster.MaxAmount, Vcores: cluster.MaxAmount}) {
			return fmt.Errorf("the cluster is past the limit of %s MB or vcores", units.Count(cluster.MaxAmount))
		}
	}
	return nil
}

func (n Nodes) String() string {
	var groups []string
	for _, group := range n {
		groups = append(groups, fmt.Sprintf("%dx%v", group.Count, Size(group.Vector)))
	}
	return strings.Join(groups, ",")
}

// Count returns the number of nodes.
func (n Nodes) Count() (count int64) {
	for _, group := range n {
		count += group.Count
	}
	return count
}

// Total returns what all nodes have together.
func (n Nodes) Total() (total resource.Vector) {
	for _, group := range n {
		total = total.Add(group.Times(group.Count))
	}
	return total
}

// A Size is a node's or a container's. As a flag it takes "4GB/2", or "4GB" for one vcore.
type Size resource.Vector

// Set reads a size.
func (s *Size) Set(text string) (err error) {
	memory, vcores, hasVcores := strings.Cut(text, "/")
	if !hasVcores {
		vcores = "1"
	}
	if s.Memory, err = schema.ParseNumber(memory, schema.Memory); err != nil {
		return err
	}
	if s.Vcores, err = schema.ParseNumber(vcores, schema.Vcores); err != nil {
		return err
	}
	if min(s.Memory, s.Vcores) < 1 || max(s.Memory, s.Vcores) > cluster.MaxAmount {
		return fmt.Errorf("got %v; expected from 1 to %s of each", resource.Vector(*s), units.Count(cluster.MaxAmount))
	}
	return nil
}

func (s Size) String() string {
	switch {
	case s == Size{}:
		return ""
	case s.Memory%1024 == 0:
		return fmt.Sprintf("%dGB/%d", s.Memory/1024, s.Vcores)
	}
	return fmt.Sprintf("%dMB/%d", s.Memory, s.Vcores)
}
