//go:build ignore

package runtime

import _ "unsafe" // for go:linkname

// fhZoneHidden reports whether this use of time.Local should see UTC.
//
//go:linkname fhZoneHidden
func fhZoneHidden() bool { return fhReadGetsOther(fhZoneRead, 0) }
