package overlay

var zoneReads = patchSet{
	patches: []patch{
		in("time/zoneinfo.go", "\tif l == &localLoc {\n\t\tlocalOnce.Do(initLocal)",
			"\tif l == &localLoc { if fhZoneHidden() { return &utcLoc }\n\t\tlocalOnce.Do(initLocal)"),
	},
	imports: imports{"time": {"func fhZoneHidden() bool"}},
}
