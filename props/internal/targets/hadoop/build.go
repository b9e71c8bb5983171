package hadoop

import (
	"context"
	"crypto/sha256"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/rogpeppe/go-internal/lockedfile"
)

//go:embed adapter/pom.xml adapter/*.java
var adapter embed.FS

// A builder fills the cache with one release's jars and the adapter compiled against them.
type builder struct {
	version  string
	cache    string
	progress io.Writer
}

// build returns the class path of the adapter and the release, fetching and
// compiling whatever the cache lacks.
func (b builder) build(ctx context.Context) ([]string, error) {
	jars, err := b.cached("jars", "adapter/pom.xml", func(dir string) error { return b.fetch(ctx, dir) })
	if err != nil {
		return nil, err
	}
	lib := filepath.Join(jars, "lib", "*")
	classes, err := b.cached("adapter", "adapter/*", func(dir string) error { return b.compile(ctx, dir, lib) })
	if err != nil {
		return nil, err
	}
	return []string{filepath.Join(classes, "classes"), lib}, nil
}

// cached returns a directory named for the embedded files that match pattern.
// If it is missing, the files are unpacked beside it, fill works on them there,
// and a rename publishes the result whole. Concurrent callers take turns.
func (b builder) cached(kind, pattern string, fill func(dir string) error) (string, error) {
	sources, digest, err := embedded(pattern)
	if err != nil {
		return "", err
	}
	dir := filepath.Join(b.cache, fmt.Sprintf("%s-%s-%x", b.version, kind, digest[:6]))
	if exists(dir) {
		return dir, nil
	}
	if err := os.MkdirAll(b.cache, 0o777); err != nil {
		return "", err
	}
	// One lock for all versions, since they share Maven's repository.
	unlock, err := lockedfile.MutexAt(filepath.Join(b.cache, "lock")).Lock()
	if err != nil {
		return "", err
	}
	defer unlock()
	if exists(dir) {
		return dir, nil
	}
	draft := dir + ".partial"
	if err := errors.Join(os.RemoveAll(draft), os.Mkdir(draft, 0o777)); err != nil {
		return "", err
	}
	defer os.RemoveAll(draft) //nolint:errcheck // The next build removes what is left.
	for name, text := range sources {
		if err := os.WriteFile(filepath.Join(draft, name), text, 0o666); err != nil {
			return "", err
		}
	}
	if err := fill(draft); err != nil {
		return "", err
	}
	return dir, os.Rename(draft, dir)
}

// embedded returns the files that match pattern, by base name, and their digest.
func embedded(pattern string) (files map[string][]byte, digest []byte, err error) {
	paths, err := fs.Glob(adapter, pattern)
	if err != nil {
		return nil, nil, err
	}
	files = make(map[string][]byte)
	hash := sha256.New()
	for _, path := range paths {
		text, err := adapter.ReadFile(path)
		if err != nil {
			return nil, nil, err
		}
		files[filepath.Base(path)] = text
		hash.Write(text)
	}
	return files, hash.Sum(nil), nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func (b builder) fetch(ctx context.Context, dir string) error {
	mvn, err := exec.LookPath("mvn")
	if err != nil {
		return errors.New("the hadoop target fetches Hadoop with Maven, but mvn is not on PATH; " +
			"install Maven (`apt install maven` or `brew install maven`)")
	}
	// Maven reads its JVM's options here. In so short a run the optimizing compiler only costs time.
	options := filepath.Join(dir, ".mvn")
	if err := errors.Join(os.Mkdir(options, 0o777), os.WriteFile(filepath.Join(options, "jvm.config"), []byte(quickCompiler), 0o666)); err != nil {
		return err
	}
	fmt.Fprintf(b.progress, "fetching Hadoop %s with Maven into %s (once; about 90 MB)\n", b.version, b.cache)
	if err := runTool(ctx, dir, mvn, "--batch-mode", "--quiet", "-Dhadoop.version="+b.version); err != nil {
		return fmt.Errorf("fetching Hadoop %s (known to work: %s): %w", b.version, strings.Join(Versions, ", "), err)
	}
	return nil
}

func (b builder) compile(ctx context.Context, dir, lib string) error {
	javac, err := jdkTool("javac")
	if err != nil {
		return err
	}
	sources, err := fs.Glob(os.DirFS(dir), "*.java")
	if err != nil {
		return err
	}
	fmt.Fprintf(b.progress, "compiling the adapter for Hadoop %s (once)\n", b.version)
	args := []string{"-J" + quickCompiler, "--release", "17", "-proc:none", "-nowarn", "-cp", lib, "-d", "classes"}
	if err := runTool(ctx, dir, javac, append(args, sources...)...); err != nil {
		return fmt.Errorf("compiling the adapter for Hadoop %s (it needs JDK 17 or newer, and is known to work with Hadoop %s): %w",
			b.version, strings.Join(Versions, ", "), err)
	}
	return nil
}

// jdkTool finds one of the JDK's programs as Maven does: under JAVA_HOME if that is set.
func jdkTool(name string) (string, error) {
	where, program := "on PATH", name
	home := os.Getenv("JAVA_HOME")
	if home != "" {
		where, program = "under JAVA_HOME ("+home+")", filepath.Join(home, "bin", name)
	}
	path, err := exec.LookPath(program)
	if err != nil {
		return "", fmt.Errorf("the hadoop target needs a JDK, but %s is not %s; "+
			"install JDK 17 (`apt install openjdk-17-jdk-headless` or `brew install openjdk@17`) and Maven", name, where)
	}
	return path, nil
}

// runTool runs a program in dir. Its error quotes the start of the output, where
// Maven and javac give the cause.
func runTool(ctx context.Context, dir, program string, args ...string) error {
	const linesQuoted = 8
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = dir
	output, err := cmd.CombinedOutput()
	if err == nil {
		return nil
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	lines := strings.Split(strings.TrimSpace(string(output)), "\n")
	return fmt.Errorf("%s: %w\n%s", filepath.Base(program), err, strings.Join(lines[:min(len(lines), linesQuoted)], "\n"))
}
