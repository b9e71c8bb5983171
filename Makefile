LINT_VERSION := v2.15.0
LINT := bin/golangci-lint-$(LINT_VERSION)
TAGS := e2e,hadoop,tools
FUZZ_EXECUTIONS ?= 200000

.PHONY: hunt build test test-hadoop test-tools fuzz lint bench dist

# The main job: find the re-created YARN flakes. HUNT_FLAGS go to flakehunt.
hunt:
	go build -o bin/ ./cmd/flakehunt
	ci/hunt $(HUNT_FLAGS)

build:
	go build -o bin/ ./cmd/...

# Needs only Go. One package at a time: several tests hunt, and hunts use every core.
test:
	go test -tags e2e -p 1 -timeout 20m ./...

# Needs Java 17 and Maven.
test-hadoop:
	go test -tags hadoop -count=1 -timeout 20m ./internal/hadoop/...

# Installs Chromium, Maven, pytest and the checkers of ci/'s workflows if they are missing.
test-tools:
	ci/tools

fuzz:
	ci/fuzz $(FUZZ_EXECUTIONS)

lint: $(LINT)
	go build ./...
	go vet -tags $(TAGS) ./...
	GOOS=darwin go vet ./cmd/...
	GOOS=windows go vet ./cmd/...
	$(LINT) run ./...

$(LINT):
	GOBIN=$(CURDIR)/bin go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINT_VERSION)
	mv bin/golangci-lint $@

bench:
	go test -tags e2e,hadoop -p 1 -timeout 0 -run '^$$' -bench . ./...

dist:
	ci/dist
