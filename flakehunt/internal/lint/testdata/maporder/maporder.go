package maporder

import "sort"

func Keys[M ~map[string]V, V any](m M) []string { // want Keys:"inMapOrder"
	var keys []string
	for key := range m {
		keys = append(keys, key)
	}
	return keys
}

func SortedKeys(m map[string]int) []string {
	keys := Keys(m)
	sort.Strings(keys)
	return keys
}
