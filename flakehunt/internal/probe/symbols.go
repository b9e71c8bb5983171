package probe

import (
	"cmp"
	"debug/elf"
	"errors"
	"fmt"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
)

// anchor is the hooks' own variable. Addresses are given relative to it, since a binary can be loaded anywhere.
const anchor = "testing.fhProbe"

// hasPointers lists the sections that hold package variables.
var hasPointers = map[string]bool{".data": true, ".bss": true, ".noptrdata": false, ".noptrbss": false}

var (
	variableSymbol = regexp.MustCompile(`^([\w.~%/-]+)\.([\pL_][\pL\pN_]*)$`)
	// runtimePackage matches the packages whose variables change all the time, or are not safe to put back.
	runtimePackage = regexp.MustCompile(`^((runtime|internal|testing|sync|vendor|crypto/internal)(/.*)?|syscall|reflect|unique|main)$`)
)

func symbolsOf(binary string) string { return binary + ".symbols" }

// SplitVariable takes apart the symbol of a package variable.
func SplitVariable(symbol string) (pkg, name string, isVariable bool) {
	parts := variableSymbol.FindStringSubmatch(symbol)
	if parts == nil || strings.HasSuffix(parts[1], ".") {
		return "", "", false
	}
	pkg, err := url.PathUnescape(parts[1])
	return pkg, parts[2], err == nil
}

// Rank is 0 for a package of the module, 1 for a dependency, and 2 for the standard library.
func Rank(pkg, module string) int {
	root, _, _ := strings.Cut(pkg, "/")
	switch pkg = strings.TrimSuffix(pkg, "_test"); {
	case pkg == module || strings.HasPrefix(pkg, module+"/") || pkg == "command-line-arguments":
		return 0
	case strings.Contains(root, "."):
		return 1
	}
	return 2
}

// WriteSymbols lists beside an ELF binary where its package variables are, and the unnamed data between them.
func WriteSymbols(binary, module string) error {
	file, err := elf.Open(binary)
	if err != nil {
		return err
	}
	defer file.Close() //nolint:errcheck // read only
	symbols, err := file.Symbols()
	if err != nil {
		return err
	}
	slices.SortFunc(symbols, func(a, b elf.Symbol) int { return cmp.Compare(a.Value, b.Value) })
	anchored := slices.IndexFunc(symbols, func(symbol elf.Symbol) bool { return symbol.Name == anchor })
	if anchored < 0 {
		return errors.New("the binary has no symbol " + anchor)
	}
	var text []byte
	for index, section := range file.Sections {
		pointers, holdsVariables := hasPointers[section.Name]
		if !holdsVariables {
			continue
		}
		add := func(from, to uint64, rank int, name string) {
			if from < to {
				text = fmt.Appendln(text, int64(from-symbols[anchored].Value), to-from, pointers, rank, name)
			}
		}
		listed := section.Addr
		for _, symbol := range symbols {
			if int(symbol.Section) != index || symbol.Size == 0 || strings.Contains(symbol.Name, "..stmp_") {
				continue
			}
			add(listed, symbol.Value, 0, "")
			listed = symbol.Value + symbol.Size
			if pkg, _, isVariable := SplitVariable(symbol.Name); isVariable && !runtimePackage.MatchString(pkg) {
				add(symbol.Value, listed, Rank(pkg, module), symbol.Name)
			}
		}
		add(listed, section.Addr+section.Size, 0, "")
	}
	return os.WriteFile(symbolsOf(binary), text, 0o600)
}
