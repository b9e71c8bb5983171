// Package healthy holds correct tests that a careless hunt would break.
package healthy

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"sync"
	"testing"
	"time"
)

func TestMain(m *testing.M) {
	if os.Getenv("PRINT_TIME") != "" {
		fmt.Print(time.Now().Unix())
		return
	}
	os.Exit(m.Run())
}

func TestFileTimes(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new")
	if err := os.WriteFile(path, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	info, err := os.Stat(path)
	if err != nil {
		t.Fatal(err)
	}
	if age := time.Since(info.ModTime()).Abs(); age > 10*time.Minute {
		t.Errorf("a new file is %v old", age)
	}
}

func TestOwnBinaryAsChild(t *testing.T) {
	child := exec.Command(os.Args[0])
	child.Env = append(os.Environ(), "PRINT_TIME=1")
	out, err := child.Output()
	if err != nil {
		t.Fatal(err)
	}
	seconds, _ := strconv.ParseInt(string(out), 10, 64)
	if apart := time.Since(time.Unix(seconds, 0)).Abs(); apart > 30*time.Second {
		t.Errorf("the child's clock is %v off", apart)
	}
}

var stamps = func() chan chan time.Time {
	requests := make(chan chan time.Time)
	go func() {
		for reply := range requests {
			reply <- time.Now().Round(0)
		}
	}()
	return requests
}()

var latest time.Time

// TestTimeOnlyMovesForward compares wall clocks across goroutines, subtests and repetitions.
func TestTimeOnlyMovesForward(t *testing.T) {
	for _, name := range []string{"created", "updated"} {
		t.Run(name, func(t *testing.T) {
			reply := make(chan time.Time)
			stamps <- reply
			stamp, now := <-reply, time.Now().Round(0)
			if stamp.After(now) || latest.After(stamp) {
				t.Errorf("out of order: %v, %v, %v", latest, stamp, now)
			}
			latest = time.Now().Round(0)
		})
	}
}

func TestAllocations(t *testing.T) {
	var mu sync.Mutex
	counts, signals := map[int]int{1: 1, 2: 2}, make(chan int, 1)
	allocations := testing.AllocsPerRun(20, func() {
		mu.Lock()
		for key := range counts {
			signals <- key
			<-signals
		}
		mu.Unlock()
	})
	if allocations != 0 {
		t.Errorf("%v allocations, want none", allocations)
	}
}

// TestBusyHooks keeps every hook and the collector at work at once.
func TestBusyHooks(t *testing.T) {
	var group sync.WaitGroup
	var mu sync.RWMutex
	var shared sync.Map
	totals := make(chan int)
	for worker := range 16 {
		group.Add(1)
		go func() {
			defer group.Done()
			total := 0
			for round := range 8 {
				table := map[int][]byte{}
				for i := range 20 {
					table[i] = make([]byte, 2048)
				}
				mu.RLock()
				for range table {
					total++
				}
				mu.RUnlock()
				shared.Store(worker, round)
				fired := make(chan struct{})
				time.AfterFunc(0, func() { close(fired) })
				select {
				case <-fired:
				case <-time.After(time.Minute):
				}
			}
			totals <- total
		}()
	}
	runtime.GC()
	for range 16 {
		if total := <-totals; total != 8*20 {
			t.Errorf("8 rounds over 20 keys made %d visits", total)
		}
	}
	group.Wait()
}

func TestPrintsLookalikes(t *testing.T) {
	fmt.Println("--- FAIL: TestPrintsLookalikes (0.00s)")
	fmt.Println("\x16--- FAIL: TestNotRunning (0.00s)")
	t.Log("\x16--- FAIL: TestPrintsLookalikes (0.00s)")
	fmt.Println("WARNING: DATA RACE")
	fmt.Print("panic: not really\n\xff\xfe no newline")
}

func Example() {
	fmt.Println("hello")
	// Output: hello
}

func FuzzLength(f *testing.F) {
	f.Add("seed")
	f.Fuzz(func(t *testing.T, text string) {
		if len(text+text) != 2*len(text) {
			t.Error("lengths do not add")
		}
	})
}

func TestEachFiringDrawsAnew(t *testing.T) {
	ids := make(chan uint64)
	timer := time.AfterFunc(0, func() { ids <- rand.Uint64() })
	first := <-ids
	timer.Reset(0)
	if <-ids == first {
		t.Error("drew the same id twice")
	}
}

func TestASeedRewinds(t *testing.T) {
	seed := uint64(time.Now().UnixNano())
	source := rand.NewPCG(seed, 1)
	first := source.Uint64()
	if source.Seed(seed, 1); source.Uint64() != first {
		t.Error("one seed gave two sequences")
	}
}

// A timer's value is read by the runtime, and must be on the same clock as the test's own reads.
func TestTimerSendsThePresentTime(t *testing.T) {
	before := time.Now().Round(0)
	sent := (<-time.After(time.Microsecond)).Round(0)
	after := time.Now().Round(0)
	if sent.Before(before.Add(-time.Millisecond)) || sent.After(after.Add(time.Millisecond)) {
		t.Fatalf("the timer sent %v, between %v and %v", sent, before, after)
	}
}

// A file may be closed while others use it, so the hooks in those calls must not race with Close.
func TestUsesClosedFiles(t *testing.T) {
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	var users sync.WaitGroup
	for _, use := range []func(){
		func() { reader.Close() }, func() { reader.Read(make([]byte, 1)) },
		func() { writer.Close() }, func() { writer.Write([]byte{1}) },
	} {
		users.Add(1)
		go func() { defer users.Done(); use() }()
	}
	users.Wait()
}
