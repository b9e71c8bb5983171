//go:build ignore && go1.26

package runtime

// fhMarkUnreachable finds the goroutines that wait on something that no running goroutine or global can reach.
func fhMarkUnreachable() { goroutineLeakGC() }

func fhIsUnreachable(gp *g) bool { return readgstatus(gp)&^_Gscan == _Gleaked }
