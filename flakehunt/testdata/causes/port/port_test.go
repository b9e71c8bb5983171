package port

import (
	"net"
	"testing"
	"time"
)

func TestFixedPort(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:28471")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	time.Sleep(5 * time.Millisecond)
}
