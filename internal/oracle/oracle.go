// Package oracle is a reservation plan that is as simple as possible: it looks at
// every millisecond, and shares no code with core. It suits small times and
// amounts only.
package oracle

// Amount is memory and vcores.
type Amount [2]int64

// Interval holds Amount over [From, To).
type Interval struct {
	From, To int64
	Amount   Amount
}

// Reservation is a one-off if Period is 0.
type Reservation struct {
	ID        int64
	User      string
	Period    int64
	Intervals []Interval
}

// At returns what r holds at t, by counting the milliseconds that land on it.
func (r Reservation) At(t int64) (sum Amount) {
	for _, in := range r.Intervals {
		first, stride := t, in.To
		if r.Period > 0 {
			first, stride = (t%r.Period+r.Period)%r.Period, r.Period
		}
		for u := first; 0 <= u && u < in.To; u += stride {
			if u >= in.From {
				sum = sum.plus(in.Amount)
			}
		}
	}
	return sum
}

func (a Amount) plus(b Amount) Amount { return Amount{a[0] + b[0], a[1] + b[1]} }

// Outcome is "accepted", "invalid", or the first limit broken.
type Outcome string

// The outcomes.
const (
	Accepted      Outcome = "accepted"
	Invalid       Outcome = "invalid"
	Capacity      Outcome = "capacity"
	Instantaneous Outcome = "instantaneous"
	Average       Outcome = "average"
)

// Verdict returns "accepted", "invalid" or "rejected".
func (o Outcome) Verdict() string {
	if o == Accepted || o == Invalid {
		return string(o)
	}
	return "rejected"
}

// Plan is ready for use once its settings are filled in.
type Plan struct {
	Capacity  Amount
	MaxPeriod int64
	// Window is 0 for a plan without quotas.
	Window int64
	// Instantaneous and Average are millionths of the capacity.
	Instantaneous, Average int64

	held []Reservation
}

// Add admits a reservation with a new id.
func (p *Plan) Add(r Reservation) Outcome {
	others := p.without(r.ID)
	if len(others) != len(p.held) {
		return Invalid
	}
	return p.admit(r, others)
}

// Update replaces a reservation.
func (p *Plan) Update(r Reservation) Outcome {
	others := p.without(r.ID)
	if len(others) == len(p.held) {
		return Invalid
	}
	return p.admit(r, others)
}

// Delete removes a reservation.
func (p *Plan) Delete(id int64) Outcome {
	others := p.without(id)
	if len(others) == len(p.held) {
		return Invalid
	}
	p.held = others
	return Accepted
}

// SetCapacity changes the capacity and nothing else.
func (p *Plan) SetCapacity(capacity Amount) Outcome {
	if capacity[0] < 0 || capacity[1] < 0 {
		return Invalid
	}
	p.Capacity = capacity
	return Accepted
}

// Load returns what a user holds at t, or everyone if user is empty.
func (p *Plan) Load(user string, t int64) Amount { return load(p.held, user, t) }

func load(held []Reservation, user string, t int64) (sum Amount) {
	for _, r := range held {
		if user == "" || r.User == user {
			sum = sum.plus(r.At(t))
		}
	}
	return sum
}

func (p *Plan) without(id int64) (others []Reservation) {
	for _, r := range p.held {
		if r.ID != id {
			others = append(others, r)
		}
	}
	return others
}

func (p *Plan) admit(r Reservation, others []Reservation) Outcome {
	if r.User == "" || len(r.Intervals) == 0 || r.Period < 0 || r.Period > 0 && p.MaxPeriod%r.Period != 0 {
		return Invalid
	}
	for _, in := range r.Intervals {
		if in.From < 0 || in.From >= in.To || in.Amount[0] < 0 || in.Amount[1] < 0 {
			return Invalid
		}
	}
	others = append(others, r)
	outcome := p.judge(r, others)
	if outcome == Accepted {
		p.held = others
	}
	return outcome
}

// judge looks at a stretch of time that covers every interval, with a whole
// maximum period of windows to spare on either side.
func (p *Plan) judge(r Reservation, all []Reservation) Outcome {
	var last int64
	for _, other := range all {
		for _, in := range other.Intervals {
			last = max(last, in.To)
		}
	}
	margin := p.MaxPeriod + p.Window
	var holds []bool
	var total, own []Amount
	for t := -margin; t < last+margin; t++ {
		holds = append(holds, r.At(t) != Amount{})
		total, own = append(total, load(all, "", t)), append(own, load(all, r.User, t))
	}
	switch {
	case p.over(holds, total, 1, 1_000_000):
		return Capacity
	case p.Window > 0 && p.over(holds, own, 1, p.Instantaneous):
		return Instantaneous
	case p.Window > 0 && p.over(holds, own, p.Window, p.Average):
		return Average
	}
	return Accepted
}

// over reports whether any window in which the request holds something
// averages more than so many millionths of the capacity.
func (p *Plan) over(holds []bool, levels []Amount, window, millionths int64) bool {
	for start := int64(0); start+window <= int64(len(levels)); start++ {
		var area Amount
		touched := false
		for t := start; t < start+window; t++ {
			area, touched = area.plus(levels[t]), touched || holds[t]
		}
		for i := range area {
			if touched && area[i]*1_000_000 > window*p.Capacity[i]*millionths {
				return true
			}
		}
	}
	return false
}
