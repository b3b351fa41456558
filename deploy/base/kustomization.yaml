apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: klogscope
resources:
  - namespace.yaml
  - serviceaccount.yaml
  - daemonset.yaml
configMapGenerator:
  - name: klogscope-agent
    files:
      - collector.yaml
  # Placeholders: merge your own OTLP/HTTP URLs over them in an overlay.
  - name: klogscope-backends
    literals:
      - LOGS_ENDPOINT=http://otel-collector.observability:4318/v1/logs
      - TRACES_ENDPOINT=http://otel-collector.observability:4318/v1/traces
      - METRICS_ENDPOINT=http://otel-collector.observability:4318/v1/metrics
