// Package xmlconf reads YARN's capacity-scheduler.xml and fair-scheduler.xml,
// with the site files beside them, as the setup of a scenario.
//
// It follows Hadoop 3.5.0. What would keep the resource manager from starting is an error.
// What Hadoop ignores, or reads in a way that the model cannot hold, is a warning.
package xmlconf

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/internal/sched/queuetree"
	"github.com/snag/snag/internal/textfile"
	"github.com/snag/snag/props/internal/schema"
	"github.com/snag/snag/props/scenario"
)

const (
	siteFile          = "yarn-site.xml"
	resourceTypesFile = "resource-types.xml"
)

// Options describe the cluster, on which absolute capacities and percentage maxima depend.
type Options struct {
	// Cluster is the total of all nodes. If it is zero, Read assumes one and says so where that matters.
	Cluster resource.Vector
	// Container is the usual container. If it is zero, Read assumes the smallest.
	Container resource.Vector
	// AppliesLeaves says that the caller acts on Config.Leaves, so those settings need no warning.
	AppliesLeaves bool
}

// A Config is what the files describe.
type Config struct {
	scenario.Setup
	// Leaves holds, by path, what a setup cannot say about a leaf queue.
	Leaves map[string]Leaf
	// MonitorInterval is the time between two rounds of capacity preemption, in ms, or 0 if it is not set.
	MonitorInterval int64
	Warnings        []string
}

// A Leaf is what decides whether a leaf queue takes apps.
type Leaf struct {
	// Placeholder marks a queue that is not in the files. It holds capacity that no queue is given.
	Placeholder bool
	Stopped     bool
	// Labelled says that the queue has capacity on labelled nodes, which the model lacks.
	Labelled bool
	// AppLimit is nil if only the setup limits the number of apps.
	AppLimit *AppLimit
}

// An AppLimit is the most apps that may run in a queue, and the setting that says so.
type AppLimit struct {
	Apps    int64
	Setting string
}

// IsXML reports whether text is XML rather than a scenario file.
func IsXML(text []byte) bool { return bytes.HasPrefix(bytes.TrimSpace(text), []byte("<")) }

// Read returns what a scheduler's file describes.
func Read(path string, text []byte, options Options) (Config, error) {
	root, err := parse(path, text)
	if err != nil {
		return Config{}, err
	}
	if root.name != "configuration" && root.name != "allocations" {
		return Config{}, root.errorf("expected <configuration>, as in capacity-scheduler.xml, or <allocations>, as in fair-scheduler.xml")
	}
	r := &reader{
		Options: options, path: path, config: Config{Leaves: map[string]Leaf{}},
		properties: map[string]*property{}, final: map[string]place{}, queueAt: map[string]place{},
	}
	hasSite := r.loadBeside(siteFile)
	r.loadBeside(resourceTypesFile)
	if r.err != nil {
		return Config{}, r.err
	}
	var preempts bool
	if root.name == "allocations" {
		r.config.Fair = r.fair(root)
		preempts = r.config.Fair.Preemption != nil
	} else {
		r.config.Capacity = r.capacity(root)
		preempts = r.config.Capacity.Preemption != nil && r.config.Capacity.Preemption.Enabled
	}
	r.checkSchedulerClass()
	r.reportUnreadKeys()
	if !hasSite && !preempts {
		r.warnOfFile("there is no %s beside it, so container sizes have their defaults and preemption is off", siteFile)
	}
	if r.err == nil {
		r.err = r.checkSetup()
	}
	if r.err != nil {
		return Config{}, r.err
	}
	return r.config, nil
}

// A reader keeps the first error, so that reading a setting needs no check.
type reader struct {
	Options
	path   string
	config Config
	err    error

	properties map[string]*property
	loaded     []*property // in the order of the files
	final      map[string]place
	includes   int

	queueAt        map[string]place
	extraResources []string
	notModelled    []string
}

func (r *reader) fail(at place, format string, args ...any) {
	if r.err == nil {
		r.err = at.errorf(format, args...)
	}
}

func (r *reader) warn(at place, format string, args ...any) {
	r.config.Warnings = append(r.config.Warnings, at.errorf(format, args...).Error())
}

func (r *reader) warnOfFile(format string, args ...any) {
	r.config.Warnings = append(r.config.Warnings, r.path+": "+fmt.Sprintf(format, args...))
}

// loadBeside loads a file from the directory of the scheduler's own, if it is there.
func (r *reader) loadBeside(name string) (found bool) {
	root, err := parseFile(filepath.Join(filepath.Dir(r.path), name))
	if errors.Is(err, fs.ErrNotExist) {
		return false
	}
	if err == nil {
		r.load(root)
	} else if r.err == nil {
		r.err = err
	}
	return true
}

func parseFile(path string) (*element, error) {
	text, err := textfile.Read(path)
	if err != nil {
		return nil, err
	}
	return parse(path, text)
}

func (r *reader) checkSchedulerClass() {
	class, world := r.get(schedulerClassKey), r.config.World()
	if class != nil && !strings.HasSuffix(strings.ToLower(class.text), world+"scheduler") {
		r.warn(class.place, "this scheduler may not read %s; Snag runs the %s scheduler", filepath.Base(r.path), world)
	}
}

// checkSetup gives the model's own objections the line of the queue that they concern.
func (r *reader) checkSetup() error {
	err := scenario.Scenario{Setup: r.config.Setup}.Check()
	if err == nil {
		return nil
	}
	if field, ok := errors.AsType[*schema.FieldError](err); ok {
		if bad, ok := errors.AsType[*queuetree.QueueError](field.Err); ok && r.queueAt[bad.Queue].file != "" {
			return r.queueAt[bad.Queue].errorf("%v", bad)
		}
	}
	return fmt.Errorf("%s: %w", r.path, err)
}
