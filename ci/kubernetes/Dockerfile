# An image that holds flakehunt and the module to hunt. From the repository's root:
#
#   docker build -f ci/kubernetes/Dockerfile -t snag-hunt .
FROM golang:1.26

RUN useradd --create-home --uid 1000 hunter && install -d -o hunter /src
USER 1000
WORKDIR /src

COPY --chown=1000 go.mod go.sum ./
RUN go mod download
COPY --chown=1000 . .

# For another module, install flakehunt from a clone of Snag here instead.
# Compiling the tests now spares each pod that work.
RUN go install ./cmd/flakehunt && go test -run '^$' ./...

ENTRYPOINT ["/src/ci/kubernetes/shard"]
