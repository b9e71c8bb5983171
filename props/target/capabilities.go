package target

// Capabilities say what a target may be asked. Generators, rules and the
// shrinker all stay inside them. The JSON form is the protocol's greeting.
type Capabilities struct {
	Name string `json:"name"`
	// Supports lists the worlds: "plan", "capacity", "fair" or "quota".
	Supports []string `json:"supports"`
	// Features lists what a scheduler has. Nil means all, and an empty list none.
	Features []Feature `json:"features,omitzero"`
	// Steps lists the kinds of step. Nil means each world's basic ones;
	// those of the plan world are add, update, delete and load.
	Steps []string `json:"steps,omitempty"`
	// Policies lists the plan's policies. Nil means all.
	Policies []string `json:"policies,omitempty"`
	// OneOffOnly rules out periodic reservations.
	OneOffOnly bool `json:"one_off_only,omitempty"`
	// WellFormedOnly rules out requests that are invalid in any plan's state:
	// no user, no intervals, from ≥ to, a negative number or a bad period.
	WellFormedOnly bool `json:"well_formed_only,omitempty"`

	// MaxTime bounds every instant and duration. Here and below, 0 means no bound.
	MaxTime int64 `json:"max_time,omitempty"`
	// MaxMemory bounds every amount of memory.
	MaxMemory int64 `json:"max_memory,omitempty"`
	// MaxVcores bounds every number of vcores.
	MaxVcores int64 `json:"max_vcores,omitempty"`
	// MaxLaps bounds how many periods fit in max_period, and how many windows or
	// periods fit in a reservation, for targets whose cost grows with those.
	MaxLaps int64 `json:"max_laps,omitempty"`
}
