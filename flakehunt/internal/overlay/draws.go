package overlay

const (
	syncMapRange = "func (m *Map) Range(f func(key, value any) bool) {"
	fixedKey     = "uint64(i+1) * 0x9e3779b97f4a7c15"
)

var mapOrder = patchSet{
	patches: []patch{
		in("internal/runtime/maps/table.go", "it.entryOffset = rand()", "it.entryOffset = fhMapOffset()"),
		in("internal/runtime/maps/table.go", "it.dirOffset = rand()", "it.dirOffset = it.entryOffset >> 32"),
		// A sync.Map's order comes from its layout alone. The draw only makes the call a site.
		in("sync/hashtriemap.go", syncMapRange, "@ fhMapOffset();").until(25),
		in("sync/map.go", syncMapRange, "@ fhMapOffset();").since(26),
		// A fixed hash key and heap base make a large map's layout follow the seed.
		in("runtime/alg.go", "key[i] = bootstrapRand()", "key[i] = "+fixedKey).until(26),
		in("runtime/alg.go", "key[i] = uintptr(bootstrapRand())", "key[i] = uintptr("+fixedKey+")").until(26),
		in("internal/runtime/maps/runtime_alg.go", "key[i] = bootstrapRand()", "key[i] = "+fixedKey).since(27),
		in("internal/runtime/maps/runtime_alg.go", "key[i] = uintptr(bootstrapRand())", "key[i] = uintptr("+fixedKey+")").since(27),
		in("runtime/malloc.go", "= uintptr(bootstrapRand()), 64", "= 0, 64").since(26),
	},
	imports: imports{
		"internal/runtime/maps": {"func fhMapOffset() uint64"},
		"sync":                  {"func fhMapOffset() uint64"},
	},
}

var selectOrder = patchSet{patches: []patch{
	in("runtime/select.go", "cheaprandn(uint32(norder + 1))", "fhPickCase(uint32(norder + 1))"),
}}

var randomNumbers = patchSet{
	patches: []patch{
		in("math/rand/rand.go", "runtime_rand runtime.rand", "runtime_rand runtime.fhMathRand"),
		in("math/rand/rng.go", "\trng.tap = 0", "@; seed = int64(fhReseed(uint64(seed)))"),
		in("math/rand/v2/rand.go", "runtime_rand runtime.rand", "runtime_rand runtime.fhMathRand"),
		in("math/rand/v2/pcg.go", "&PCG{seed1, seed2}", "&PCG{fhReseed(seed1), fhReseed(seed2)}"),
		in("math/rand/v2/pcg.go", "func (p *PCG) Seed(seed1, seed2 uint64) {", "@ seed1, seed2 = fhReseed(seed1), fhReseed(seed2);"),
	},
	imports: imports{
		"math/rand":    {"func fhReseed(seed uint64) uint64"},
		"math/rand/v2": {"func fhReseed(seed uint64) uint64"},
	},
}
