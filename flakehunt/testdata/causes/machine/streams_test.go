package machine

import (
	"io"
	"net"
	"os"
	"testing"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// sending returns a connection on which the writes have been made.
func sending(t *testing.T, writes ...string) net.Conn {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	defer listener.Close()
	client := must(net.Dial("tcp", listener.Addr().String()))
	t.Cleanup(func() { client.Close() })
	server, sent := must(listener.Accept()), make(chan struct{})
	go func() {
		defer close(sent)
		defer server.Close()
		for _, text := range writes {
			io.WriteString(server, text)
		}
	}()
	<-sent
	return client
}

func TestReadsAFrameAtOnce(t *testing.T) {
	frame := make([]byte, 6)
	n, _ := sending(t, ">", "hello").Read(frame) // blame TestReadsAFrameAtOnce io
	if n != len(frame) {
		t.Fatalf("read %d bytes", n)
	}
}

func TestReadsAFrameInFull(t *testing.T) {
	frame := make([]byte, 6)
	must(io.ReadFull(sending(t, ">", "hello"), frame))
	if string(frame) != ">hello" {
		t.Fatalf("read %q", frame)
	}
}

func TestReadsOneSmallWrite(t *testing.T) {
	n := must(sending(t, "hello").Read(make([]byte, 16)))
	if n != 5 {
		t.Fatalf("read %d bytes", n)
	}
}

func TestReadsItsOwnPipe(t *testing.T) {
	r, w, _ := os.Pipe()
	defer r.Close()
	w.WriteString("a")
	w.WriteString("b")
	w.Close()
	n := must(r.Read(make([]byte, 16)))
	if n != 2 {
		t.Fatalf("read %d bytes", n)
	}
}

func TestListensOnAProbedPort(t *testing.T) {
	probe := must(net.Listen("tcp", "127.0.0.1:0"))
	probe.Close() // blame TestListensOnAProbedPort io
	listener, err := net.Listen("tcp", probe.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	listener.Close()
}

func TestProbesUntilItHasAPort(t *testing.T) {
	for range 5 {
		probe := must(net.Listen("tcp", "127.0.0.1:0"))
		probe.Close()
		if listener, err := net.Listen("tcp", probe.Addr().String()); err == nil {
			listener.Close()
			return
		}
	}
	t.Fatal("no port")
}
