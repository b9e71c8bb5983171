package overlay

// leaks also writes the summary of a run, since both happen as the process ends.
var leaks = patchSet{
	patches: []patch{
		in("testing/testing.go", "\t\tm.stopAlarm()\n", "\t\tm.stopAlarm(); fhOnTestsEnd()\n"),
		in("runtime/proc.go", "\trunExitHooks(exitCode)", "@; "+ifInterleaving("fhBeforeExit(exitCode)")),
		in("runtime/panic.go", "func fatalpanic(msgs *_panic) {", "@ "+ifInterleaving("systemstack(fhBeforeCrash)")+";"),
		in("runtime/panic.go", "func fatalthrow(t throwType) {", "@ "+ifInterleaving("systemstack(fhBeforeCrash)")+";"),
	},
	imports: imports{"testing": {"func fhOnTestsEnd()"}},
}
