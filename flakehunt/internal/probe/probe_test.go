package probe

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const awkward = "\ufeffpackage p // import \"p\"\r\n" + `
func f(c chan int, n int) int {
	var a, b = 1, 2; a++;b--
	defer func() { n = a }()
loop:
	for i := 0; i < n; i++ {
		switch {
		case i == 1:
			b = func() int { return 1 }()
			fallthrough
		case i == 2: continue loop
		default:
		}
		select { case c <- b: break loop; case n = <-c: }
	}
	if n > 0 { goto end }
	n = 3
end:
	(panic)("no return follows")
}
`

// hooks stands for package testing with the overlay's hooks.
type hooks struct{ t *testing.T }

func (h hooks) Import(string) (*types.Package, error) {
	return check(h.t, "package testing; func FlakehuntStep(string, int, int) {}"), nil
}

func check(t *testing.T, text string) *types.Package {
	t.Helper()
	positions := token.NewFileSet()
	file, err := parser.ParseFile(positions, "a_test.go", text, 0)
	require.NoError(t, err, text)
	pkg, err := (&types.Config{Importer: hooks{t}}).Check(file.Name.Name, positions, []*ast.File{file}, nil)
	require.NoError(t, err, text)
	return pkg
}

func TestAMarkedFileCompilesAndKeepsItsLines(t *testing.T) {
	marked, ok := mark("a_test.go", []byte(awkward))
	require.True(t, ok)
	check(t, string(marked))
	lines := strings.Split(string(marked), "\n")
	require.Len(t, lines, strings.Count(awkward, "\n")+1)
	assert.Equal(t, `	flakehuntHooks.FlakehuntStep("a_test.go", 18, 0); n = 3; flakehuntHooks.FlakehuntStep("a_test.go", 18, 3)`, lines[17])
}

func TestSomeFilesAreLeftAlone(t *testing.T) {
	for _, text := range []string{"package p\nvar x int", "package p\nimport \"C\"\nfunc f() { f() }", "package p\nfunc {"} {
		_, ok := mark("a.go", []byte(text))
		assert.False(t, ok, text)
	}
}

func TestOnlyDeclaredVariablesAreState(t *testing.T) {
	pkg, name, isVariable := SplitVariable("gopkg.in/yaml%2ev3.timeType")
	assert.True(t, isVariable)
	assert.Equal(t, "gopkg.in/yaml.v3 timeType", pkg+" "+name)
	for _, symbol := range []string{"p..inittask", "p..stmp_3", "go:itab.*p.T,error", "p..dict.F[int]", "type:*"} {
		_, _, isVariable := SplitVariable(symbol)
		assert.False(t, isVariable, symbol)
	}
	assert.Equal(t, []int{0, 0, 1, 2}, []int{Rank("m_test", "m"), Rank("m/sub", "m"), Rank("example.com/m", "m"), Rank("net/http", "m")})
}
