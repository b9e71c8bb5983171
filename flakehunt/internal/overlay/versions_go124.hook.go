//go:build ignore && !go1.25

package runtime

func fhInBubble(gp *g) bool { return gp.syncGroup != nil }
