package interleaved

import (
	"bytes"
	"context"
	"errors"
	"io"
	"iter"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"
)

// The tests named TestRepeatable… must pass and take the same steps in every run with one seed.
// Those named TestOutside… involve real time, and must only pass.

func TestRepeatableSleep(t *testing.T) {
	began := time.Now()
	time.Sleep(5 * time.Minute)
	slept := time.Since(began)
	if slept < 5*time.Minute || slept > 5*time.Minute+time.Second {
		t.Fatalf("slept for %v", slept)
	}
}

func TestRepeatableUnderCollection(t *testing.T) {
	var mu sync.Mutex
	var wg sync.WaitGroup
	var kept [][]byte
	pool := sync.Pool{New: func() any { return new(bytes.Buffer) }}
	for range 4 {
		wg.Add(1)
		go func() {
			defer wg.Done()
			for range 200 {
				pool.Put(pool.Get())
				garbage := make([]byte, 64<<10)
				mu.Lock()
				kept = append(kept[:len(kept)%8], garbage)
				mu.Unlock()
			}
			runtime.GC()
		}()
	}
	wg.Wait()
}

func TestRepeatableSpinners(t *testing.T) {
	var set atomic.Bool
	time.AfterFunc(time.Millisecond, func() { set.Store(true) })
	for !set.Load() {
	}
	done := make(chan bool)
	go func() { close(done) }()
	for waiting := true; waiting; runtime.Gosched() {
		select {
		case <-done:
			waiting = false
		default:
		}
	}
}

func TestRepeatableBesidePingPong(t *testing.T) {
	ball, stop := make(chan int), make(chan bool)
	var wg sync.WaitGroup
	for range 2 {
		wg.Add(1)
		go func() {
			defer wg.Done()
			for {
				select {
				case ball <- 1:
				case <-ball:
				case <-stop:
					return
				}
			}
		}()
	}
	close(stop)
	wg.Wait()
}

func TestRepeatableCoroutinesAndThreads(t *testing.T) {
	var wg sync.WaitGroup
	var sum atomic.Int64
	for range 3 {
		wg.Add(1)
		go func() {
			defer wg.Done()
			runtime.LockOSThread()
			next, stop := iter.Pull(slices.Values([]int64{1, 2, 3}))
			defer stop()
			for n, ok := next(); ok; n, ok = next() {
				sum.Add(n)
			}
		}()
	}
	wg.Wait()
	if sum.Load() != 18 {
		t.Fatal(sum.Load())
	}
}

func TestRepeatableFiles(t *testing.T) {
	dir := t.TempDir()
	var wg sync.WaitGroup
	for _, name := range []string{"/a", "/b", "/c"} {
		wg.Add(1)
		go func() {
			defer wg.Done()
			if err := os.WriteFile(dir+name, make([]byte, 1<<20), 0o600); err != nil {
				t.Error(err)
			}
		}()
	}
	wg.Wait()
}

func TestRepeatableServer(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/slow" {
			<-r.Context().Done()
		}
		io.WriteString(w, "hello")
	}))
	defer server.Close()
	client := &http.Client{Timeout: 30 * time.Second}
	response, err := client.Get(server.URL)
	if err != nil {
		t.Fatal(err)
	}
	response.Body.Close()
	if _, err := client.Get(server.URL + "/slow"); !errors.Is(err, context.DeadlineExceeded) {
		t.Fatal(err)
	}
}

var (
	ids         = make(chan int)
	startWorker sync.Once
)

// None of what it leaves behind is a leak, and the watchdog would never fire under go test.
func TestRepeatableBackgroundWork(t *testing.T) {
	startWorker.Do(func() {
		go func() {
			for id := 0; ; id++ {
				ids <- id
			}
		}()
		go func() {
			for range time.Tick(time.Second) {
			}
		}()
	})
	<-ids
	go func() {
		time.Sleep(9 * time.Minute)
		println("the watchdog fired")
		panic("watchdog")
	}()
}

func TestOutsideLargeBody(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	go func() {
		if conn, err := listener.Accept(); err == nil {
			conn.Write(make([]byte, 16<<20))
			conn.Close()
		}
	}()
	conn, err := net.Dial("tcp", listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	conn.SetDeadline(time.Now().Add(time.Minute))
	if n, err := io.Copy(io.Discard, conn); n != 16<<20 {
		t.Fatal(n, err)
	}
}

func TestOutsideChild(t *testing.T) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	out, err := exec.CommandContext(ctx, "sh", "-c", "sleep 0.02; echo done").Output()
	if err != nil || string(out) != "done\n" {
		t.Fatal(string(out), err)
	}
}

func TestOutsideSignal(t *testing.T) {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGUSR1)
	defer signal.Stop(signals)
	syscall.Kill(os.Getpid(), syscall.SIGUSR1)
	select {
	case <-signals:
	case <-time.After(time.Minute):
		t.Fatal("no signal")
	}
}

func TestOutsideBlockingRead(t *testing.T) {
	var ends [2]int
	if err := syscall.Pipe(ends[:]); err != nil {
		t.Fatal(err)
	}
	time.AfterFunc(time.Millisecond, func() { syscall.Write(ends[1], []byte("x")) })
	if n, err := syscall.Read(ends[0], make([]byte, 1)); n != 1 {
		t.Fatal(n, err)
	}
}

func TestOutsideSpinWithoutSteps(t *testing.T) {
	var set int32
	time.AfterFunc(time.Millisecond, func() { atomic.StoreInt32(&set, 1) })
	for atomic.LoadInt32(&set) == 0 {
	}
}

func TestOutsideFinalizer(t *testing.T) {
	finalized := make(chan bool)
	runtime.SetFinalizer(new([64]byte), func(*[64]byte) { close(finalized) })
	runtime.GC()
	select {
	case <-finalized:
	case <-time.After(time.Minute):
		t.Fatal("not finalized")
	}
}
