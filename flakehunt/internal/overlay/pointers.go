package overlay

import "regexp"

const hashKey = "fhHashKey(typ.Key, typ.Hasher, "

var (
	hasherCall = regexp.MustCompile(`\btyp\.Hasher\(`)
	wordHash   = regexp.MustCompile(`\bmemHash64(AES|Fallback)\(`)
)

// pointerKeys hashes a map's pointer keys by a seeded name, since their addresses differ from run to run.
var pointerKeys = patchSet{patches: []patch{
	in("internal/runtime/maps/table.go", "it.entryOffset = fhMapOffset()", "@; fhOnIterate(typ.Key, m.dirLen > 0)"),
	atEach("internal/runtime/maps/map.go", hasherCall, hashKey),
	atEach("internal/runtime/maps/table.go", hasherCall, hashKey),
	atEach("internal/runtime/maps/runtime_swiss.go", hasherCall, hashKey).until(25),
	atEach("internal/runtime/maps/runtime_fast64_swiss.go", hasherCall, hashKey).until(25),
	atEach("internal/runtime/maps/runtime.go", hasherCall, hashKey).since(26),
	atEach("internal/runtime/maps/runtime_fast64.go", hasherCall, hashKey).since(26).until(26),
	atEach("internal/runtime/maps/runtime_fast64.go", wordHash, "fhHashWord(typ.Key, typ.Hasher, ").since(27),
}}
