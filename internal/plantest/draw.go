package plantest

import "github.com/snag/snag/internal/oracle"

// horizon is past the end of every interval that Draw makes.
const horizon = 64

// Source returns a number from 0 to n−1.
type Source func(n int64) int64

// Bytes returns a source that spends one byte a draw, and then gives zeros.
func Bytes(data []byte) Source {
	return func(n int64) int64 {
		if len(data) == 0 {
			return 0
		}
		b := data[0]
		data = data[1:]
		return int64(b) % n
	}
}

func pick(draw Source, choices ...int64) int64 { return choices[draw(int64(len(choices)))] }

// Draw makes a small case that is close to its limits.
func Draw(draw Source) Case {
	c := DrawPlan(draw)
	for len(c.Steps) == 0 || len(c.Steps) < 13 && draw(10) > 0 {
		op := []string{"add", "update", "delete", "set_capacity"}[pick(draw, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 2, 3)]
		c.Steps = append(c.Steps, c.DrawStep(draw, op))
	}
	return c
}

// DrawPlan makes a case with no steps yet.
func DrawPlan(draw Source) Case {
	size := 2 + draw(11)
	c := Case{Plan: oracle.Plan{Capacity: oracle.Amount{size, size + draw(3) - 1}, MaxPeriod: pick(draw, 12, 6, 4, 1, 10)}}
	if draw(4) > 0 {
		c.Plan.Window = 1 + draw(15)
		c.Plan.Instantaneous = pick(draw, 1_000_000, 1_000_000, 750_000, 700_000, 500_000)
		c.Plan.Average = pick(draw, 500_000, 250_000, 333_334, 700_000, 1_000_000, 100_000)
	}
	return c
}

// DrawStep makes a step of one kind to follow those of the case.
func (c Case) DrawStep(draw Source, op string) Step {
	amount := func(most int64) oracle.Amount { return oracle.Amount{draw(most + 1), draw(most + 1)} }
	size, step := c.Plan.Capacity[0], Step{Op: op}
	step.ID = int64(len(c.Steps) + 1)
	if op != "add" {
		step.ID = 1 + draw(step.ID)
	}
	switch op {
	case "set_capacity":
		step.Capacity = amount(size + 1)
	case "add", "update":
		step.User = []string{"a", "a", "b"}[draw(3)]
		if draw(3) == 2 {
			step.Period = pick(draw, c.Plan.MaxPeriod, 2, c.Plan.MaxPeriod/2, 3, c.Plan.MaxPeriod, 1)
		}
		for range pick(draw, 1, 1, 2, 3) {
			step.Intervals = append(step.Intervals, drawInterval(draw, amount(pick(draw, 1, 2, size/2))))
		}
	}
	return step
}

func drawInterval(draw Source, amount oracle.Amount) oracle.Interval {
	from := draw(horizon/2 - 2)
	in := oracle.Interval{From: from, To: from + 1 + draw(pick(draw, 2, 5, horizon/2)), Amount: amount}
	if draw(100) == 99 {
		in.To = from
	}
	return in
}
