package overlay

var wallClock = patchSet{patches: []patch{
	in("runtime/time.go", "\treturn time_now()", "\treturn fhNow()"),
	// The time that a timer sends is read on the scheduler's stack, and must be on the clock of the test that made it.
	in("runtime/time.go", "\tsendLock mutex\n", "\tsendLock mutex; fhClock fhClockAddress\n"),
	in("runtime/time.go", "\tt.timer.init(nil, nil)", "@; t.fhClock = fhClockAddressOf(getg())"),
	in("runtime/time.go", "\tf(arg, seq, delay)\n", "\tgetg().fh.timerClock = t.fhClock; f(arg, seq, delay); getg().fh.timerClock = 0\n"),
}}
