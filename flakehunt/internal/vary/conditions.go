package vary

import "slices"

// Uses reports whether the source is set.
func (c Conditions) Uses(source *Source) bool {
	return slices.ContainsFunc(source.keys, func(k key) bool { return len(k.write(c)) > 0 })
}

// Sources lists the sources that are set.
func (c Conditions) Sources() Sources { return All().Where(c.Uses) }

// Plain reports whether nothing is set.
func (c Conditions) Plain() bool { return !slices.ContainsFunc(All(), c.Uses) }

// NeedsOverlay reports whether a stock binary cannot provide the conditions.
func (c Conditions) NeedsOverlay() bool { return c.Round != 0 || len(c.Launch().Hooks) > 0 }

// With returns c with one source set as it is in from.
func (c Conditions) With(source *Source, from Conditions) Conditions {
	source.copy(&c, from)
	return c
}

// Without returns c with the sources unset.
func (c Conditions) Without(sources ...*Source) Conditions {
	for _, source := range sources {
		source.copy(&c, Conditions{})
	}
	return c
}

// Only returns c with all other sources unset.
func (c Conditions) Only(sources ...*Source) (only Conditions) {
	for _, source := range sources {
		source.copy(&only, c)
	}
	return only
}

// Launch says how to start a process that has the conditions. A round of the sweep
// and a sequence of tests must have been turned into delays and a shuffle seed.
func (c Conditions) Launch() Launch {
	launch := Launch{Slowdown: 1, Repeats: 1}
	for _, source := range c.Sources() {
		source.apply(c, &launch)
	}
	return launch
}
