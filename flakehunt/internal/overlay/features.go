package overlay

import "github.com/snag/snag/flakehunt/internal/vary"

// A feature is a set of patches, with what is lost if they do not fit.
type feature struct {
	patchSet
	// source is turned off. A feature without one says in loss what flakehunt can no longer see.
	source *vary.Source
	loss   string
}

// features are applied in this order, after lineage.
var features = []feature{
	{patchSet: mapOrder, source: vary.Map},
	{patchSet: selectOrder, source: vary.Select},
	{patchSet: randomNumbers, source: vary.Rand},
	{patchSet: wallClock, source: vary.Clock},
	{patchSet: delays, source: vary.Schedule},
	// Some of its anchors are text that wallClock and delays put in.
	{patchSet: join(scheduler, yields, virtualTime, outside, locks, leaks, repetitions), source: vary.Interleave},
	{patchSet: memoryCap, source: vary.Memory},
	{patchSet: join(streams, forks), source: vary.IO},
	{patchSet: collector, source: vary.GC},
	{patchSet: dirOrder, source: vary.Dir},
	{patchSet: environment, source: vary.Env},
	{patchSet: cryptoNumbers, loss: "or seed what the tests draw from crypto/rand"},
	{patchSet: pointerKeys, loss: "or seed the order of maps with pointer keys"},
	{patchSet: clockResolution, loss: "or vary the clock's resolution and the times of files"},
	{patchSet: probes, loss: "the statement by which one test affects another"},
	{patchSet: zoneReads, loss: "the line that reads the time zone"},
	{patchSet: procsReads, loss: "the line that reads GOMAXPROCS"},
	{patchSet: crashes, loss: "the test whose goroutine panics or exits"},
	{patchSet: sockets, loss: "which services the tests connect to"},
}
