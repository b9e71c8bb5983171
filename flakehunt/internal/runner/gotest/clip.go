package gotest

import "fmt"

// clip keeps the head and the tail of any amount of output.
type clip struct {
	limit      int // of each
	head, tail []byte
	dropped    int64
}

func (c *clip) add(text []byte) {
	room := c.limit - len(c.head)
	if room > 0 {
		n := min(room, len(text))
		c.head, text = append(c.head, text[:n]...), text[n:]
	}
	c.tail = append(c.tail, text...)
	if len(c.tail) > 2*c.limit {
		c.trim()
	}
}

func (c *clip) trim() {
	extra := len(c.tail) - c.limit
	if extra > 0 {
		c.dropped += int64(extra)
		c.tail = c.tail[:copy(c.tail, c.tail[extra:])]
	}
}

func (c *clip) String() string {
	c.trim()
	if c.dropped == 0 {
		return string(c.head) + string(c.tail)
	}
	return fmt.Sprintf("%s\n[… %d bytes left out …]\n%s", c.head, c.dropped, c.tail)
}
