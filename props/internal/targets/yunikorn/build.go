package yunikorn

import (
	"cmp"
	"context"
	"crypto/sha256"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/lockedfile"
	"golang.org/x/mod/modfile"
	"golang.org/x/mod/semver"
)

const module = "github.com/apache/yunikorn-core"

//go:embed adapter/*.go
var adapter embed.FS

// The driver is what plays a scenario, in the adapter and in the tests that are written for findings.
var driverFiles = []string{"driver.go", "steps.go", "config.go"}

// fileHead makes a file's Go version one that has testing/synctest, whatever YuniKorn's go.mod says.
const fileHead = "//go:build go1.25\n\n"

// syncTimers undoes what an older go.mod implies, and synctest refuses.
const syncTimers = "//go:debug asynctimerchan=0\n\n"

// adapterFile returns an embedded file from its package clause on.
func adapterFile(name string) string {
	text, err := adapter.ReadFile("adapter/" + name)
	if err != nil {
		panic(err) // the names are ours
	}
	_, rest, _ := strings.Cut(string(text), "package ")
	return "package " + rest
}

// A source is a release or a checkout.
type source struct{ version, dir string }

func (s source) String() string { return cmp.Or(s.version, "in "+s.dir) }

func parseSource(text string) (source, error) {
	version := "v" + strings.TrimPrefix(strings.ToLower(strings.TrimSpace(text)), "v")
	if semver.IsValid(version) {
		if semver.Compare(version, Oldest) < 0 {
			return source{}, fmt.Errorf("YuniKorn %s is too old; expected %s or later", version, Oldest)
		}
		return source{version: semver.Canonical(version)}, nil
	}
	if rest, ok := strings.CutPrefix(text, "~/"); ok { // a shell leaves ~ alone after a colon
		home, err := os.UserHomeDir()
		if err != nil {
			return source{}, err
		}
		text = filepath.Join(home, rest)
	}
	goMod, err := os.ReadFile(filepath.Join(text, "go.mod"))
	if err != nil {
		return source{}, fmt.Errorf("%q is neither a YuniKorn version, such as %s, nor a checkout of yunikorn-core: %w", text, Newest, err)
	}
	if modfile.ModulePath(goMod) != module {
		return source{}, fmt.Errorf("%s holds the module %s; expected a checkout of %s", text, modfile.ModulePath(goMod), module)
	}
	dir, err := filepath.Abs(text)
	return source{dir: dir}, err
}

// A builder compiles the adapter against one source, in the cache. It writes nothing into a checkout.
type builder struct {
	source
	cache    string
	progress io.Writer
}

// build returns the adapter's program. That of a release is built once. That of a checkout is brought up to date each time.
func (b builder) build(ctx context.Context) (string, error) {
	files := map[string]string{"go.mod": "module snag\n\ngo 1.26.0\n", "serve_test.go": fileHead + syncTimers + adapterFile("serve.go")}
	for _, name := range driverFiles {
		files[testName(name)] = fileHead + adapterFile(name)
	}
	digest := sha256.Sum256(fmt.Append(nil, b.source, files, fixedOrder, compileFlags(""), runtime.GOOS, runtime.GOARCH))
	dir := filepath.Join(b.cache, fmt.Sprintf("%s-%x", cmp.Or(b.version, "checkout"), digest[:6]))
	binary, complete := filepath.Join(dir, "adapter.exe"), filepath.Join(dir, "complete")
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return "", err
	}
	unlock, err := lockedfile.MutexAt(filepath.Join(dir, "lock")).Lock()
	if err != nil {
		return "", err
	}
	defer unlock()
	if _, err := os.Stat(complete); err == nil && b.version != "" {
		return binary, nil
	}
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			return "", err
		}
	}
	if err := b.compile(ctx, dir, binary); err != nil {
		return "", err
	}
	return binary, os.WriteFile(complete, nil, 0o666)
}

func testName(name string) string { return strings.TrimSuffix(name, ".go") + "_test.go" }

// compileFlags leaves out what only a debugger needs. Without the paths of this machine, stacks are short and builds share Go's cache.
func compileFlags(binary string) []string {
	return []string{"test", "-c", "-o", binary, "-vet=off", "-buildvcs=false", "-trimpath", "-ldflags=-s -w", "-gcflags=all=-dwarf=false"}
}

func (b builder) compile(ctx context.Context, dir, binary string) error {
	tool, err := findToolchain(ctx, dir, b.cache)
	if err != nil {
		return err
	}
	moduleDir := b.dir
	if b.version != "" {
		fmt.Fprintf(b.progress, "fetching YuniKorn %s and building its adapter in %s (once; about a minute)\n", b.version, b.cache)
		if moduleDir, err = tool.download(ctx, dir, b.version); err != nil {
			return fmt.Errorf("fetching YuniKorn %s (known to work: %s and %s): %w", b.version, Oldest, Newest, err)
		}
	} else {
		fmt.Fprintf(b.progress, "building the adapter for YuniKorn %v\n", b.source)
	}
	args := compileFlags(binary)
	overlay, err := writeOverlay(tool.root, dir)
	switch {
	case errors.Is(err, errNoAnchor):
		fmt.Fprintf(b.progress, "warning: YuniKorn's ties will fall at random: %v\n", err)
	case err != nil:
		return err
	default:
		args = append(args, "-overlay", overlay)
	}
	for _, name := range append([]string{"serve.go"}, driverFiles...) {
		args = append(args, filepath.Join(dir, testName(name)))
	}
	if _, err := tool.run(ctx, moduleDir, args...); err != nil {
		return fmt.Errorf("building the adapter for YuniKorn %v (known to work: %s and %s): %w", b.source, Oldest, Newest, err)
	}
	return nil
}

// A toolchain is one installation of Go.
type toolchain struct {
	root, program string
	env           []string
}

// findToolchain returns the Go that the go command picks for the go.mod in dir.
func findToolchain(ctx context.Context, dir, cache string) (toolchain, error) {
	env := []string{"GOWORK=off", "GOFLAGS=", "GOOS=" + runtime.GOOS, "GOARCH=" + runtime.GOARCH, "CGO_ENABLED=0"}
	if _, err := exec.LookPath("go"); err != nil {
		return toolchain{}, errors.New("the yunikorn target is built with Go, but go is not on PATH")
	}
	output, err := toolchain{program: "go", env: env}.run(ctx, dir, "env", "-json", "GOROOT", "GOMODCACHE")
	var paths struct{ GOROOT, GOMODCACHE string }
	if err := cmp.Or(err, json.Unmarshal(output, &paths)); err != nil {
		return toolchain{}, err
	}
	root := paths.GOROOT
	if strings.HasPrefix(root, paths.GOMODCACHE+string(filepath.Separator)) {
		// The go command refuses to overlay a toolchain that it downloaded, unless that is reached through a link.
		root = filepath.Join(cache, fmt.Sprintf("go-%.6x", sha256.Sum256([]byte(root))))
		if err := os.Symlink(paths.GOROOT, root); err != nil && !errors.Is(err, os.ErrExist) {
			return toolchain{}, err
		}
	}
	return toolchain{root, filepath.Join(root, "bin", "go"), append(env, "GOROOT="+root, "GOTOOLCHAIN=local")}, nil
}

// download returns the directory of a release in the module cache.
func (t toolchain) download(ctx context.Context, dir, version string) (string, error) {
	output, err := t.run(ctx, dir, "mod", "download", "-json", module+"@"+version)
	var result struct{ Dir, Error string }
	if json.Unmarshal(output, &result) == nil && result.Error != "" {
		return "", errors.New(result.Error)
	}
	return result.Dir, err
}

// run runs the go command in dir. Its error quotes the start of what that wrote, where the compiler gives the cause.
func (t toolchain) run(ctx context.Context, dir string, args ...string) ([]byte, error) {
	const linesQuoted = 8
	cmd := exec.CommandContext(ctx, t.program, args...)
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), t.env...)
	var stderr strings.Builder
	cmd.Stderr = &stderr
	output, err := cmd.Output()
	if err == nil || ctx.Err() != nil {
		return output, ctx.Err()
	}
	lines := slices.DeleteFunc(strings.Split(strings.TrimSpace(stderr.String()), "\n"), func(line string) bool { return strings.HasPrefix(line, "go: downloading ") })
	return output, fmt.Errorf("go %s: %w\n%s", args[0], err, strings.Join(lines[:min(len(lines), linesQuoted)], "\n"))
}
