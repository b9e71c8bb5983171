package pipe

import (
	"io"
	"os/exec"
	"testing"
)

func TestReadsAfterRun(t *testing.T) {
	cmd := exec.Command("date")
	out, _ := cmd.StdoutPipe()
	if err := cmd.Run(); err != nil { // want "this closes out, perhaps before all of it is read"
		t.Fatal(err)
	}
	io.ReadAll(out)
}

func TestWaitsForTheReaderTooLate(t *testing.T) {
	cmd, text := exec.Command("date"), make(chan []byte)
	out, _ := cmd.StderrPipe()
	cmd.Start()
	go func() {
		all, _ := io.ReadAll(out)
		text <- all
	}()
	cmd.Wait() // want "this closes out"
	<-text
}

func TestWaitsForTheReaderFirst(t *testing.T) {
	cmd, text := exec.Command("date"), make(chan []byte)
	out, _ := cmd.StdoutPipe()
	cmd.Start()
	go func() {
		all, _ := io.ReadAll(out)
		text <- all
	}()
	<-text
	cmd.Wait()
	out.Close()
}

func TestOnlyDrains(t *testing.T) {
	cmd := exec.Command("date")
	out, _ := cmd.StdoutPipe()
	cmd.Start()
	go io.Copy(io.Discard, out)
	cmd.Wait()
}

func TestWaitsLater(t *testing.T) {
	cmd := exec.Command("date")
	out, _ := cmd.StdoutPipe()
	cmd.Start()
	defer cmd.Wait()
	t.Cleanup(func() { cmd.Wait() })
	io.ReadAll(out)
}
