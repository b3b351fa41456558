# From the root of the checkout:
#   docker build -f deploy/Dockerfile --build-arg VERSION=$(git describe --tags --always) -t otelcol-klog .
FROM --platform=$BUILDPLATFORM golang:1.26 AS build
ARG TARGETARCH
ARG VERSION=devel
WORKDIR /src
COPY . .
RUN --mount=type=cache,target=/go/pkg/mod --mount=type=cache,target=/root/.cache/go-build \
    GOARCH=$TARGETARCH make collector VERSION=$VERSION

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /src/LICENSE /src/bin/otelcol-klog /
USER 10001:10001
ENTRYPOINT ["/otelcol-klog"]
