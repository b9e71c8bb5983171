package shop

import "testing"

func TestEmptyReceipt(t *testing.T) {
	if got := Receipt(nil); got != "" {
		t.Errorf("got %q, want nothing", got)
	}
}

func TestReceipt(t *testing.T) {
	const want = "apple x3, pear x1"
	if got := Receipt(map[string]int{"apple": 3, "pear": 1}); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
