package draws

import (
	"fmt"
	"maps"
	oldrand "math/rand"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// decoys draws from every seeded source, to no effect.
func decoys() (total int) {
	for _, n := range map[string]int{"a": 1, "b": 2, "c": 3} {
		total += n
	}
	for range rand.IntN(5) {
		_ = rand.Float64()
	}
	a, b := ready(), ready()
	select {
	case <-a:
	case <-b:
	}
	return total
}

func ready() chan struct{} {
	c := make(chan struct{})
	close(c)
	return c
}

func TestJoinedKeys(t *testing.T) {
	decoys()
	labels := map[string]string{"app": "web", "env": "prod", "zone": "b"}
	sorted := slices.Sorted(maps.Keys(labels))
	var keys []string
	for key := range labels { // blame TestJoinedKeys map-order
		keys = append(keys, key)
	}
	decoys()
	if !slices.Equal(keys, sorted) {
		t.Errorf("got %s", strings.Join(keys, ","))
	}
}

func TestUsuallyWrongOrder(t *testing.T) {
	digits := map[int]bool{0: true, 1: true, 2: true, 3: true, 4: true, 5: true, 6: true, 7: true}
	decoys()
	if keys := slices.Collect(maps.Keys(digits)); !slices.IsSorted(keys) { // blame TestUsuallyWrongOrder map-order
		t.Errorf("got %v", keys)
	}
}

func TestFirstOfManyKeys(t *testing.T) {
	hosts := map[string]int{}
	for i := range 40 {
		hosts[fmt.Sprint("host", i)] = i
	}
	decoys()
	for _, i := range hosts { // blame TestFirstOfManyKeys map-order
		if i%5 == 0 {
			t.Errorf("picked spare host %d", i)
		}
		break
	}
}

func TestResultBeforeDone(t *testing.T) {
	decoys()
	result, done := ready(), ready()
	select { // blame TestResultBeforeDone select-order
	case <-result:
	case <-done:
		t.Error("stopped with a result waiting")
	}
}

func TestJitter(t *testing.T) {
	_ = rand.IntN(100)
	decoys()
	wait := 100 + rand.IntN(60) // blame TestJitter random
	_ = rand.IntN(100)
	t.Log("waiting", wait)
	if wait >= 150 {
		t.Errorf("waits %d ms, want under 150", wait)
	}
}

func TestSeededByTheSecond(t *testing.T) {
	fixed := oldrand.New(oldrand.NewSource(42))
	source := oldrand.New(oldrand.NewSource(time.Now().Unix())) // blame TestSeededByTheSecond random
	if a, b := source.Intn(6), fixed.Intn(6); a == b {
		t.Errorf("both dice show %d", a)
	}
}

func TestPanicsOnZero(t *testing.T) {
	t.Run("whole", func(t *testing.T) { decoys() })
	t.Run("share", func(t *testing.T) {
		workers := rand.IntN(6) // blame TestPanicsOnZero/share random
		t.Log(60 / workers)
	})
	t.Run("after", func(t *testing.T) { decoys() })
}

func TestWorkersShareJobs(t *testing.T) {
	jobs := make(chan int, 4)
	for job := range cap(jobs) {
		jobs <- job
	}
	close(jobs)
	var workers sync.WaitGroup
	for range 3 {
		workers.Add(1)
		go func() {
			defer workers.Done()
			for range jobs {
				if rand.IntN(20) == 0 { // blame TestWorkersShareJobs random
					t.Error("a job was dropped")
				}
			}
		}()
	}
	workers.Wait()
}

func TestNamedAfterAValue(t *testing.T) {
	t.Run(fmt.Sprint("at", time.Now().UnixNano()), func(t *testing.T) {
		if rand.IntN(4) == 0 { // blame TestNamedAfterAValue random
			t.Error("unlucky")
		}
	})
}

func TestOnlyDecoys(t *testing.T) {
	if total := decoys(); total != 6 {
		t.Errorf("1+2+3 came to %d", total)
	}
}

func TestSessionsInOrder(t *testing.T) {
	var sessions sync.Map
	sessions.Store("a", 1)
	sessions.Store("b", 2)
	listed := ""
	for name := range sessions.Range { // blame TestSessionsInOrder map-order
		listed += name.(string)
	}
	if listed != "ab" {
		t.Errorf("listed %s", listed)
	}
}
