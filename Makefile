LINT_VERSION := 2.12.2
# The linter cannot read a newer Go than the one that built it.
LINT_GO := go1.26.8
LINT_HOME := bin/lint-$(LINT_VERSION)
LINT := $(LINT_HOME)/bin/golangci-lint
TAGS := e2e,hadoop,yunikorn,tools,power,soak
FUZZ_EXECUTIONS ?= 200000

.PHONY: hunt build test test-hadoop test-yunikorn test-tools fuzz lint api bench dist

# The main job: find the re-created YARN flakes. HUNT_FLAGS go to flakehunt.
hunt:
	go build -o bin/ ./cmd/flakehunt
	ci/hunt $(HUNT_FLAGS)

build:
	go build -o bin/ ./cmd/...

# Needs only Go. The packages whose tests hunt go one at a time, since a hunt uses every core.
test:
	go test -tags e2e -p 1 -timeout 20m ./ci ./flakehunt/command
	go test -tags e2e $$(go list -tags e2e ./... | grep -vE '/(ci|flakehunt/command)$$')

# Needs Java 17 and Maven.
test-hadoop:
	go test -tags hadoop -count=1 -timeout 20m ./props/internal/targets/hadoop/...

# Fetches two releases of YuniKorn with Go.
test-yunikorn:
	go test -tags yunikorn -count=1 ./props/internal/targets/yunikorn

# Installs Chromium, Maven, pytest and the checkers of ci/'s workflows if they are missing.
test-tools:
	ci/tools

fuzz:
	ci/fuzz $(FUZZ_EXECUTIONS)

lint: $(LINT)
	go build ./...
	go vet -tags $(TAGS) ./...
	GOTOOLCHAIN=$(LINT_GO) $(LINT) run ./...

# conda-forge's build saves minutes of compiling.
$(LINT):
ifneq ($(shell command -v micromamba),)
	micromamba create -q -y -p $(CURDIR)/$(LINT_HOME) -c conda-forge golangci-lint=$(LINT_VERSION)
else
	GOBIN=$(CURDIR)/$(@D) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$(LINT_VERSION)
endif

# Compares the exported API with that of the last release.
api:
	ci/api

bench:
	go test -tags e2e,hadoop -p 1 -timeout 0 -run '^$$' -bench . ./...

dist:
	ci/dist
