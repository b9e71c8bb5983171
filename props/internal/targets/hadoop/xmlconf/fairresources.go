package xmlconf

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/snag/snag/core/cluster"
	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/props/scenario"
)

// fairResources are MB and vcores, or percentages of the cluster's.
type fairResources struct {
	amounts
	arePercentages bool
}

func (f *fairReader) minResources(v *value) scenario.Resource {
	least := f.resources(v, 0)
	if least.arePercentages {
		f.warn(v.place, "ignored: Hadoop takes percentages for a maximum only")
		return scenario.Resource{}
	}
	return scenario.Resource(least.vector())
}

func (f *fairReader) maxResources(v *value) *scenario.Resource {
	most := f.resources(v, cluster.MaxAmount)
	if !most.arePercentages {
		// Hadoop casts "no limit", 2^63-1, to 32 bits, which gives -1.
		if strings.Contains(v.text, "=") && !strings.Contains(v.text, "vcores") {
			f.warn(v.place, "with vcores left out, Hadoop 3.5.0 allows no vcores at all, not any number; add vcores=N")
			most.amounts[resource.Vcores] = 0
		}
		return new(scenario.Resource(most.vector()))
	}
	if min(most.amounts[resource.Memory], most.amounts[resource.Vcores]) >= 100 {
		return nil
	}
	if f.Cluster.IsZero() {
		f.assumeCluster(f.largest.Times(assumedContainers), v.place)
	}
	total := amountsOf(f.Cluster)
	for kind := range total {
		total[kind] = math.Floor(total[kind] * (min(most.amounts[kind], 100) / 100))
	}
	return new(scenario.Resource(total.vector()))
}

// resources reads any of Hadoop's three spellings. A resource that "name=amount" leaves out is given the amount missing.
func (f *fairReader) resources(v *value, missing float64) fairResources {
	read := fairResources{arePercentages: strings.Contains(v.text, "%")}
	var ok bool
	switch {
	case strings.Contains(v.text, "="):
		if read.arePercentages {
			missing = 100
		}
		read.amounts, ok = f.namedResources(v, missing, read.arePercentages)
	case read.arePercentages:
		read.amounts, ok = percentagesWithWords(strings.ToLower(v.text))
	default:
		read.amounts, ok = amountsWithUnits(strings.ToLower(v.text))
	}
	if !ok {
		f.refuse(v, `the likes of "4096 mb, 4 vcores", "memory-mb=4096, vcores=4", "50%" or "50% memory, 25% cpu"; Hadoop reads no other unit`)
	}
	return read
}

// splitAtCommas drops empty parts at the end, as Java's split does.
func splitAtCommas(text string) []string { return strings.Split(strings.TrimRight(text, ","), ",") }

func (f *fairReader) namedResources(v *value, missing float64, arePercentages bool) (amounts, bool) {
	read := amounts{missing, missing}
	for _, entry := range splitAtCommas(v.text) {
		name, text, _ := strings.Cut(entry, "=")
		name, text = javaTrim(name), javaTrim(text)
		n, err := strconv.ParseInt(text, 10, 64)
		x, ok := float64(min(n, cluster.MaxAmount)), err == nil && n >= 0
		if arePercentages {
			x, ok = percentageBefore(text, "")
			if !ok {
				x, ok = percentageBefore(text, name)
			}
		}
		switch {
		case !ok:
			return read, false
		case name == "memory-mb":
			read[resource.Memory] = x
		case name == "vcores":
			read[resource.Vcores] = x
		case !slices.Contains(f.extraResources, name):
			f.fail(v.place, "%.40q is not memory-mb, vcores or one of %s", name, resourceTypesKey)
		}
	}
	return read, true
}

var percentageAndWord = regexp.MustCompile(`^(\d+(?:\.\d*)?)\s*%\s*(.*)$`)

// percentageBefore reads "50% word".
func percentageBefore(text, word string) (float64, bool) {
	match := percentageAndWord.FindStringSubmatch(text)
	if match == nil || match[2] != word {
		return 0, false
	}
	return parseFloat(match[1])
}

// partWith returns the first part that has the word in it, or "".
func partWith(parts []string, word string) string {
	at := slices.IndexFunc(parts, func(part string) bool { return strings.Contains(part, word) })
	if at < 0 {
		return ""
	}
	return javaTrim(parts[at])
}

func percentagesWithWords(text string) (amounts, bool) {
	parts := splitAtCommas(text)
	if len(parts) == 1 {
		both, ok := percentageBefore(javaTrim(parts[0]), "")
		return amounts{both, both}, ok
	}
	memory, hasMemory := percentageBefore(partWith(parts, "memory"), "memory")
	vcores, hasVcores := percentageBefore(partWith(parts, "cpu"), "cpu")
	return amounts{memory, vcores}, hasMemory && hasVcores
}

var (
	numberAndWord = regexp.MustCompile(`-?\d+(?:\.\d*)?\s*[a-z]+\s*`)
	wholePart     = regexp.MustCompile(`^(\d+)(?:\.\d*)?\s*(mb|vcores)`)
	thousands     = regexp.MustCompile(`\d,\d{3}\s*mb`)
)

// amountsWithUnits refuses "4,096 mb, 4 vcores", which Hadoop would read as 96 MB.
func amountsWithUnits(text string) (read amounts, ok bool) {
	parts := splitAtCommas(text)
	if len(parts) != 2 {
		parts = numberAndWord.FindAllString(text, -1)
	}
	if len(parts) != 2 || thousands.MatchString(text) {
		return read, false
	}
	for kind, unit := range []string{resource.Memory: "mb", resource.Vcores: "vcores"} {
		match := wholePart.FindStringSubmatch(partWith(parts, unit))
		if match == nil || match[2] != unit {
			return read, false
		}
		n, err := strconv.ParseInt(match[1], 10, javaInt)
		if err != nil {
			return read, false
		}
		read[kind] = float64(n)
	}
	return read, true
}
