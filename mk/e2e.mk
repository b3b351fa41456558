# End-to-end tests: the built programs and the files under deploy/, against real servers on loopback.

E2E_CACHE ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/klogscope
E2E_FLAGS ?=
# Named for the pinned versions, so that a change to them builds afresh.
E2E_BIN := $(E2E_CACHE)/backends-$(firstword $(shell cat /dev/null $(sort $(wildcard e2e/backends/*/go.mod)) | cksum))
E2E_BACKENDS := $(addprefix $(E2E_BIN)/,jaeger victoria-logs prometheus promtool)
E2E_TEST = cd e2e && BACKEND_BIN=$(E2E_BIN) go test -count=1 -parallel=4 -timeout=30m $(E2E_FLAGS)

.PHONY: e2e e2e-cluster e2e-backends lint-e2e

e2e: build e2e-backends
	$(E2E_TEST) .

# KUBE_BIN is a directory that holds etcd, kube-apiserver, kube-controller-manager and kubectl.
e2e-cluster: build e2e-backends
	$(if $(KUBE_BIN),,$(error set KUBE_BIN, as docs/deployment.md describes))
	export KUBE_BIN=$(abspath $(KUBE_BIN)) && $(E2E_TEST) -tags=cluster -run=^TestCluster -v .

e2e-backends: $(E2E_BACKENDS)
	@echo "backends are in $(E2E_BIN)"

lint-e2e: $(TOOLS)/golangci-lint
	cd e2e && go vet -tags=cluster ./...
	cd e2e && $(TOOLS)/golangci-lint run --config ../.golangci.yml --build-tags=cluster ./...

$(E2E_BIN)/jaeger:
	go -C e2e/backends/jaeger build -buildvcs=false -o $@ github.com/jaegertracing/jaeger/cmd/jaeger

$(E2E_BIN)/victoria-logs:
	go -C e2e/backends/victoria-logs build -buildvcs=false -o $@ github.com/VictoriaMetrics/VictoriaLogs/app/victoria-logs

$(E2E_BIN)/prometheus $(E2E_BIN)/promtool:
	go -C e2e/backends/prometheus build -buildvcs=false -tags=remove_all_sd -o $@ github.com/prometheus/prometheus/cmd/$(@F)
