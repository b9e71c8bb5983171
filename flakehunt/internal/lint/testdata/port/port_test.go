package port

import (
	"net"
	"testing"
)

const address = "localhost:" + "8080"

func TestFixed(t *testing.T) {
	net.Listen("tcp", address) // want "port 8080 may be taken; listen on port 0"
	local := ":53"
	net.ListenPacket("udp", local) // want "port 53"
}

func TestFree(t *testing.T) {
	net.Listen("tcp", "127.0.0.1:0")
	net.Listen("tcp", ":99999")
	net.Listen("unix", "socket")
	net.Dial("tcp", address)
	chosen := ":80"
	chosen = ":0"
	net.Listen("tcp", chosen)
}

func TestIgnored(t *testing.T) {
	//flakehunt:ignore the protocol fixes it
	net.Listen("tcp", ":5353")
	net.Listen("tcp", ":5354") //flakehunt:ignore
	net.Listen("tcp", ":5355") // want "port 5355"
}

func serve(b *testing.B) { net.Listen("tcp", address) }

func Example() { net.Listen("tcp", address) }

func TestMayFail(t *testing.T) {
	if _, err := net.Listen("tcp", "192.0.2.1:80"); err == nil {
		t.Fatal("listened on an address that is not ours")
	}
	_, err := net.Listen("tcp", ":5353")
	if err != nil {
		t.Skip("the port is taken")
	}
	if _, err := net.Listen("tcp", ":8080"); err != nil {
		net.Listen("tcp", ":0")
	}
	if _, err := net.Listen("tcp", ":8081"); err != nil { // want "port 8081"
		t.Fatal(err)
	}
}

func TestNeverRuns(t *testing.T) {
	t.Skip("by hand only")
	net.Listen("tcp", address)
}
