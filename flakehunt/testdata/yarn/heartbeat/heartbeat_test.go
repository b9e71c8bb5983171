package heartbeat

import "testing"

func TestHeartbeatPlacesAContainer(t *testing.T) {
	queue := Queue{
		Headroom: Resource{Memory: 2, Cores: 6},
		Pending:  map[string]Resource{"etl": {1, 1}, "index": {2, 2}, "train": {4, 1}, "report": {1, 4}},
	}
	if app, placed := queue.Heartbeat(); !placed || app == "train" {
		t.Errorf("placed %q (%v), want one of the apps that fit 2 GB and 6 cores", app, placed)
	}
}
