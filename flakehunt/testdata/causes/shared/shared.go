// Package shared is code under test that keeps state between calls.
package shared

import (
	"net/http"
	"sync"
)

var (
	mu       sync.Mutex
	handlers = map[string]int{}
)

// Register reports whether the name is new.
func Register(name string) bool {
	mu.Lock()
	defer mu.Unlock()
	_, known := handlers[name]
	handlers[name] = len(handlers) // blame TestRegistersOnce repeat
	return !known
}

// Serve adds a route to the process's own server.
func Serve() {
	path := "/health"
	http.HandleFunc(path, http.NotFound) // blame TestServes repeat
}

// Counter counts.
type Counter struct{ n int }

// Add returns the new count.
func (c *Counter) Add() int {
	c.n++
	return c.n
}
