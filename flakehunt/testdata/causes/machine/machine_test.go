package machine

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"fmt"
	"math/big"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

func TestPoolGivesItBack(t *testing.T) {
	var pool sync.Pool
	item := new(int)
	for range 4 { // the goroutine may move to another processor
		pool.Put(item)
		if pool.Get() == item { // blame TestPoolGivesItBack gc
			return
		}
	}
	t.Fatal("not reused")
}

func TestPoolSavesAllocations(t *testing.T) {
	pool := sync.Pool{New: func() any { return new([64]byte) }}
	n := testing.AllocsPerRun(4, func() { pool.Put(pool.Get()) })
	if n > 0 && !raceBuild() {
		t.Fatalf("%v allocations", n)
	}
}

func TestUsesADescriptor(t *testing.T) {
	descriptor := int(must(os.Create(filepath.Join(t.TempDir(), "f"))).Fd())
	if _, err := syscall.Write(descriptor, []byte("x")); err != nil { // blame TestUsesADescriptor gc
		t.Fatal(err)
	}
}

func TestKeepsItsFileAlive(t *testing.T) {
	file := must(os.Create(filepath.Join(t.TempDir(), "f")))
	must(syscall.Write(int(file.Fd()), []byte("x")))
	runtime.KeepAlive(file)
}

func dirWith(t *testing.T, names ...string) *os.File {
	dir := t.TempDir()
	for _, name := range names {
		os.WriteFile(filepath.Join(dir, name), nil, 0o600)
	}
	opened := must(os.Open(dir))
	t.Cleanup(func() { opened.Close() })
	return opened
}

func TestListsInOrder(t *testing.T) {
	names := must(dirWith(t, "a", "b").Readdirnames(0)) // blame TestListsInOrder dir-order
	if !slices.IsSorted(names) {
		t.Fatal("not sorted")
	}
}

func TestListsTheSameTwice(t *testing.T) {
	dir := dirWith(t, "a", "b", "c", "d")
	again := must(os.Open(dir.Name()))
	defer again.Close()
	if !slices.Equal(must(dir.Readdirnames(0)), must(again.Readdirnames(0))) {
		t.Fatal("the listings differ")
	}
}

func TestUsesColour(t *testing.T) {
	os.Getenv("TERM")
	if os.Getenv("NO_COLOR") != "" { // blame TestUsesColour environment
		t.Fatal("no colour")
	}
}

func TestSetsItsOwnConfigDir(t *testing.T) {
	os.UserConfigDir()
	t.Setenv("HOME", "/home/someone")
	t.Setenv("XDG_CONFIG_HOME", "")
	if !strings.HasPrefix(must(os.UserConfigDir()), "/home/someone/") {
		t.Fatal("outside the home")
	}
}

func TestRunsOnlyInCI(t *testing.T) {
	if os.Getenv("CI") != "true" || os.Getenv("GITHUB_ACTIONS") != "" {
		t.Skip("needs the services of CI")
	}
	t.Fatal("CI was turned on")
}

func TestOthersMayRead(t *testing.T) {
	path := filepath.Join(t.TempDir(), "f")
	os.WriteFile(path, nil, 0o644) // blame TestOthersMayRead environment
	if must(os.Stat(path)).Mode() != 0o644 {
		t.Fatal("another mode")
	}
}

func TestTokenKeepsItsLength(t *testing.T) {
	token := make([]byte, 16)
	rand.Read(token) // blame TestTokenKeepsItsLength random
	if len(new(big.Int).SetBytes(token).Bytes()) != len(token) {
		t.Fatal("too short")
	}
}

func TestSignatureKeepsItsLength(t *testing.T) {
	key := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	r, s, _ := ecdsa.Sign(rand.Reader, key, make([]byte, 32)) // blame TestSignatureKeepsItsLength random
	if len(r.Bytes())+len(s.Bytes()) != 64 {
		t.Fatal("too short")
	}
}

func TestTokensAreDistinctAndUniform(t *testing.T) {
	seen, leadingZeros := map[[8]byte]bool{}, 0
	for range 1000 {
		var token [8]byte
		rand.Read(token[:])
		seen[token] = true
		if token[0] == 0 {
			leadingZeros++
		}
	}
	if len(seen) != 1000 || leadingZeros > 30 {
		t.Fatalf("%d distinct, %d with a leading zero", len(seen), leadingZeros)
	}
}

func TestFirstOfManyPointers(t *testing.T) {
	nodes := map[*string]int{}
	for i := range 30 {
		name := fmt.Sprint(i)
		nodes[&name] = i
	}
	for _, i := range nodes { // blame TestFirstOfManyPointers map-order
		if i < 10 {
			t.Fatal("an early node came first")
		}
		break
	}
}

func TestFindsEveryPointer(t *testing.T) {
	keys, large := make([]*int, 2000), map[*int][200]byte{}
	small := map[*int]int{}
	for i := range keys {
		keys[i] = &i
		small[keys[i]], large[keys[i]] = i, [200]byte{1}
	}
	for key, i := range small {
		if keys[i] != key || small[key] != i || large[key][0] != 1 {
			t.Fatalf("key %d is lost", i)
		}
		delete(small, key)
	}
	if len(small) > 0 {
		t.Fatalf("%d keys are left", len(small))
	}
}

func TestLaterIsAfter(t *testing.T) {
	first := time.Now()
	for range 20 { // enough time for a clock that counts in tens of nanoseconds
		os.Getpid()
	}
	if !time.Now().After(first) { // blame TestLaterIsAfter clock
		t.Fatal("no time passed")
	}
}

func TestSleepsLongEnough(t *testing.T) {
	start := time.Now()
	time.Sleep(50 * time.Microsecond)
	if time.Since(start) < 50*time.Microsecond {
		t.Fatal("woke early")
	}
}

func TestFileIsFromThisSecond(t *testing.T) {
	path := filepath.Join(t.TempDir(), "f")
	from := time.Now().Truncate(time.Second) // blame TestFileIsFromThisSecond clock
	os.WriteFile(path, nil, 0o600)
	if must(os.Stat(path)).ModTime().Before(from) {
		t.Fatal("the file is older")
	}
}

func TestFileKeepsTheTimeItIsGiven(t *testing.T) {
	path, now := filepath.Join(t.TempDir(), "f"), time.Now().Truncate(time.Millisecond)
	os.WriteFile(path, nil, 0o600)
	os.Chtimes(path, now, now)
	if !must(os.Stat(path)).ModTime().Equal(now) {
		t.Fatal("another time")
	}
}

func raceBuild() bool {
	info, _ := debug.ReadBuildInfo()
	return slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}
