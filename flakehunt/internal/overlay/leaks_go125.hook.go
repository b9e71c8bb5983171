//go:build ignore && !go1.26

package runtime

// Before Go 1.26 the collector cannot tell which goroutines are unreachable.

func fhMarkUnreachable() {}

func fhIsUnreachable(*g) bool { return false }
