// Package shop is the module of the tutorial. It has one flaky test.
package shop

import (
	"fmt"
	"strings"
)

// Receipt lists what is in a cart.
func Receipt(cart map[string]int) string {
	var lines []string
	for item, count := range cart {
		lines = append(lines, fmt.Sprintf("%s x%d", item, count))
	}
	return strings.Join(lines, ", ")
}
