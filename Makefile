VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)
TOOLS := $(CURDIR)/.tools
LDFLAGS := -s -w -X github.com/klogscope/klogscope/internal/version.release=$(VERSION)
GOBUILD := CGO_ENABLED=0 go build -trimpath -ldflags '$(LDFLAGS)'
TESTFLAGS ?=

.PHONY: build cli collector collector-source demo test lint generate fuzz

build: cli collector

cli:
	$(GOBUILD) -o bin/klogscope ./cmd/klogscope

collector: collector-source
	cd build/otelcol-klog && $(GOBUILD) -o ../../bin/otelcol-klog .

collector-source: $(TOOLS)/builder
	@mkdir -p build
	env dist.version=$(VERSION) $(TOOLS)/builder --config builder-config.yaml --skip-compilation
	grep -v '^//go:build' cmd/otelcol-klog/heap.go >build/otelcol-klog/heap.go

demo: build
	@go run ./internal/demo

test: build
	go test $(TESTFLAGS) ./...

lint: $(TOOLS)/golangci-lint
	go build ./...
	go vet ./...
	$(TOOLS)/golangci-lint run ./...

generate: $(TOOLS)/mdatagen
	PATH="$(TOOLS):$$PATH" go generate ./...

$(TOOLS)/builder: PACKAGE := go.opentelemetry.io/collector/cmd/builder
$(TOOLS)/mdatagen: PACKAGE := go.opentelemetry.io/collector/cmd/mdatagen
$(TOOLS)/golangci-lint: PACKAGE := github.com/golangci/golangci-lint/v2/cmd/golangci-lint
$(TOOLS)/%: internal/tools/go.mod
	cd internal/tools && GOOS= GOARCH= go build -o $@ $(PACKAGE)
	@touch $@

-include mk/*.mk
