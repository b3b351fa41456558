# Release archives. Needs tar, zip and sha256sum.

DIST_PLATFORMS ?= linux-amd64 linux-arm64 darwin-amd64 darwin-arm64 windows-amd64

.PHONY: dist dist-clean

dist: $(addprefix dist-archive-,$(DIST_PLATFORMS))
	cd dist && sha256sum klogscope-* > SHA256SUMS
	@cat dist/SHA256SUMS

dist-clean:
	rm -rf dist build/dist
	mkdir -p dist

dist-archive-%: DIST_OS = $(word 1,$(subst -, ,$*))
dist-archive-%: DIST_NAME = klogscope-$(VERSION)-$*
dist-archive-%: DIST_STAGE = $(CURDIR)/build/dist/$(DIST_NAME)
dist-archive-%: DIST_BUILD = GOOS=$(DIST_OS) GOARCH=$(word 2,$(subst -, ,$*)) $(GOBUILD) -o $(DIST_STAGE)/
dist-archive-%: dist-clean collector-source
	mkdir -p $(DIST_STAGE)
	cp LICENSE $(wildcard README.md) $(DIST_STAGE)
	$(DIST_BUILD) ./cmd/klogscope
	$(if $(filter linux,$(DIST_OS)),cd build/otelcol-klog && $(DIST_BUILD)otelcol-klog . && cp -R $(CURDIR)/deploy $(DIST_STAGE))
	cd build/dist && $(if $(filter windows,$(DIST_OS)),zip -qr ../../dist/$(DIST_NAME).zip,tar -czf ../../dist/$(DIST_NAME).tar.gz) $(DIST_NAME)
