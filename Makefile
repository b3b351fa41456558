VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)
TOOLS := $(CURDIR)/.tools
LDFLAGS := -s -w -X github.com/klogscope/klogscope/internal/version.release=$(VERSION)
# Go 1.26 has a faster allocator for small objects, of which pdata makes a great many.
ALLOCATOR ?= $(if $(filter go1.26%,$(shell go env GOVERSION)),GOEXPERIMENT=sizespecializedmalloc)
GOBUILD := CGO_ENABLED=0 $(ALLOCATOR) go build -trimpath -ldflags '$(LDFLAGS)'
TESTFLAGS ?=
FUZZTIME ?= 2m

.PHONY: build cli collector collector-source demo test lint generate fuzz bench pgo

build: cli collector

cli:
	$(GOBUILD) -o bin/klogscope ./cmd/klogscope

collector: collector-source
	cd build/otelcol-klog && $(GOBUILD) -o ../../bin/otelcol-klog .

# ocb writes the main package. The heap floor and the profile that guides the compiler are added to it.
collector-source: $(TOOLS)/builder
	@mkdir -p build
	env dist.version=$(VERSION) $(TOOLS)/builder --config builder-config.yaml --skip-compilation
	grep -v '^//go:build' cmd/otelcol-klog/heap.go >build/otelcol-klog/heap.go
	cp cmd/otelcol-klog/default.pgo build/otelcol-klog/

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

fuzz:
	@set -e; grep -r --include='*_test.go' -o '^func Fuzz[A-Za-z]*' internal | while IFS=': ' read -r file _ name; do \
		go test ./$$(dirname $$file) -run '^$$' -fuzz "^$$name$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 2s; done

bench: build $(TOOLS)/vlagent
	go run ./bench
	go test -run '^$$' -bench . ./internal/... ./processor/...

pgo: collector-source
	grep -v '^//go:build' cmd/otelcol-klog/profile.go >build/otelcol-klog/profile.go
	cd build/otelcol-klog && $(GOBUILD) -o ../otelcol-klog-profiled .; status=$$?; rm profile.go; exit $$status
	PROFILE=build/default.pgo go run ./bench -collector build/otelcol-klog-profiled -only klog -runs 1 -mb 1000
	test -s build/default.pgo && mv build/default.pgo cmd/otelcol-klog/default.pgo

$(TOOLS)/builder: PACKAGE := go.opentelemetry.io/collector/cmd/builder
$(TOOLS)/mdatagen: PACKAGE := go.opentelemetry.io/collector/cmd/mdatagen
$(TOOLS)/golangci-lint: PACKAGE := github.com/golangci/golangci-lint/v2/cmd/golangci-lint
$(TOOLS)/%: internal/tools/go.mod
	cd internal/tools && GOOS= GOARCH= go build -o $@ $(PACKAGE)
	@touch $@

$(TOOLS)/vlagent: bench/vlagent/go.mod
	cd bench/vlagent && go build -o $@ github.com/VictoriaMetrics/VictoriaLogs/app/vlagent

-include mk/*.mk
