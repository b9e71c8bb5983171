package schedworld_test

import (
	"math"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/snag/snag/props/internal/gen"
	"github.com/snag/snag/props/internal/world"
	"github.com/snag/snag/props/internal/worlds/schedworld"
	"github.com/snag/snag/props/scenario"
	"github.com/snag/snag/props/target"
)

// garble changes one number, flag or list somewhere in a reply.
func garble(random *rand.Rand, v reflect.Value) {
	switch v.Kind() {
	case reflect.Struct:
		garble(random, v.Field(random.IntN(v.NumField())))
	case reflect.Bool:
		v.SetBool(!v.Bool())
	case reflect.Int64:
		v.SetInt([]int64{0, -1, 1, v.Int() + 1, v.Int() - 1, math.MaxInt64, math.MinInt64}[random.IntN(7)])
	case reflect.Slice:
		switch choice := random.IntN(8); {
		case v.Len() == 0:
			v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		case choice == 0:
			v.Set(v.Slice(1, v.Len()))
		case choice == 1:
			v.Set(reflect.Append(v, v.Index(0)))
		default:
			garble(random, v.Index(random.IntN(v.Len())))
		}
	}
}

func TestNoReplyMakesARulePanic(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	garbling := altered{reply: func(_ scenario.Setup, _ scenario.Step, state *target.Cluster) {
		if state != nil && random.IntN(6) == 0 {
			garble(random, reflect.ValueOf(state).Elem())
		}
	}}
	for _, w := range []*world.World{schedworld.Capacity, schedworld.Fair} {
		for i := range 400 {
			s := w.Generate(gen.New(gen.Seeded("garbled", i)), world.Options{Capabilities: world.Everything("garbling", w.Name)})
			require.NotPanics(t, func() { garbling.examine(t, s) }, "case %d of the %s world", i, w.Name)
		}
	}
}
