package cli

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// Shard is the value of -shard I/N: one machine's share of the work.
// The zero Shard is all of it.
type Shard struct {
	Index int `json:"index"`
	Of    int `json:"of"`
}

// Set implements flag.Value.
func (s *Shard) Set(text string) error {
	left, right, _ := strings.Cut(text, "/")
	index, indexErr := strconv.Atoi(strings.TrimSpace(left))
	of, ofErr := strconv.Atoi(strings.TrimSpace(right))
	if indexErr != nil || ofErr != nil || index < 0 || index >= of {
		return errors.New("want I/N with I from 0 to N-1, such as 0/3")
	}
	*s = Shard{Index: index, Of: of}
	return nil
}

func (s Shard) String() string {
	if s.Of == 0 {
		return ""
	}
	return fmt.Sprintf("%d/%d", s.Index, s.Of)
}

// Owns reports whether item i, counted from 0, is in this share.
func (s Shard) Owns(i int) bool { return s.Of == 0 || i%s.Of == s.Index }

// Share is how many of the first n items are in this share.
func (s Shard) Share(n int) int {
	shards := max(1, s.Of)
	return (n - s.Index + shards - 1) / shards
}
