//go:build ignore && go1.25

package runtime

func fhInBubble(gp *g) bool { return gp.bubble != nil }

// fhKeepProcs stops the runtime from following the machine's processor limit.
func fhKeepProcs() { sched.customGOMAXPROCS = true }

func fhCheckTimers(pp *p, now int64) { pp.timers.check(now, nil) }

func fhPopGlobalQueue(*p) *g {
	if sched.runq.empty() {
		return nil
	}
	lock(&sched.lock)
	gp := globrunqget()
	unlock(&sched.lock)
	return gp
}
