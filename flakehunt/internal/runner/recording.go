package runner

import (
	"context"
	"sync"
)

// Recording keeps a runner's results, so that one run can answer the same question about many tests.
type Recording struct {
	runner Runner

	mu      sync.Mutex
	results map[string][]*Result // by job
}

// Record starts an empty recording.
func Record(r Runner) *Recording { return &Recording{runner: r, results: map[string][]*Result{}} }

// Reader returns a runner whose n-th run of a job gives the n-th recorded result of that job,
// which it makes if there is none yet. No reader gets one result twice.
func (r *Recording) Reader() Runner {
	return &reader{Runner: r.runner, recording: r, read: map[string]int{}}
}

type reader struct {
	Runner
	recording *Recording
	read      map[string]int // guarded by the recording's lock
}

func (r *reader) Run(ctx context.Context, job Job) (*Result, error) {
	if !r.Abilities().SelectsTests {
		job.Tests = nil
	}
	key, recording := job.Key(), r.recording
	recording.mu.Lock()
	n, recorded := r.read[key], recording.results[key]
	r.read[key]++
	recording.mu.Unlock()
	if n < len(recorded) {
		return recorded[n], nil
	}
	result, err := r.Runner.Run(ctx, job)
	if err != nil {
		return nil, err
	}
	recording.mu.Lock()
	defer recording.mu.Unlock()
	recording.results[key] = append(recording.results[key], result)
	r.read[key] = len(recording.results[key])
	return result, nil
}
