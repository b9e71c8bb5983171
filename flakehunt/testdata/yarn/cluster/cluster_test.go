package cluster

import (
	"testing"
	"time"
)

// As in YARN-4954, the test waits for some capacity and not for all of it.
func TestReservationAPIs(t *testing.T) {
	cluster := Start(2)
	for cluster.Capacity() == 0 {
		time.Sleep(2 * time.Millisecond)
	}
	if err := cluster.Reserve(4, 1024); err != nil {
		t.Fatal(err)
	}
}
