//go:build ignore && !go1.25

package runtime

func fhInBubble(gp *g) bool { return gp.syncGroup != nil }

func fhKeepProcs() {}

func fhCheckTimers(pp *p, now int64) { pp.timers.check(now) }

func fhPopGlobalQueue(pp *p) *g {
	if sched.runq.empty() {
		return nil
	}
	lock(&sched.lock)
	gp := globrunqget(pp, 1)
	unlock(&sched.lock)
	return gp
}
