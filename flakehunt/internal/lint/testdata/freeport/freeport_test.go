package freeport

import (
	"net"
	"testing"
)

func sparePort() int {
	l, _ := net.Listen("tcp", "127.0.0.1:0")
	defer l.Close() // want "the port is free for anyone once l is closed"
	return l.Addr().(*net.TCPAddr).Port
}

func resolvedPort() (string, error) {
	address, _ := net.ResolveTCPAddr("tcp", "localhost:0")
	l, _ := net.ListenTCP("tcp", address)
	name := l.Addr().String()
	return name, l.Close() // want "free for anyone"
}

func startServer(string) {}

func TestInline(t *testing.T) {
	l, _ := net.Listen("tcp", ":0")
	address := l.Addr().String()
	l.Close() // want "free for anyone"
	go startServer(address)
}

func TestWantsARefusal(t *testing.T) {
	l, _ := net.Listen("tcp", ":0")
	l.Close()
	net.Dial("tcp", l.Addr().String())
}

func closedAddress() string {
	l, _ := net.Listen("tcp", ":0")
	defer l.Close()
	return l.Addr().String()
}

func heldAddress(t *testing.T) string {
	l, _ := net.Listen("tcp", ":0")
	t.Cleanup(func() { l.Close() })
	return l.Addr().String()
}

func servedAddress() string {
	l, _ := net.Listen("tcp", ":0")
	go func() {
		defer l.Close()
		l.Accept()
	}()
	return l.Addr().String()
}

func TestPortInUse(t *testing.T) {
	l, _ := net.Listen("tcp", ":0")
	defer l.Close()
	startServer(l.Addr().String())
}
