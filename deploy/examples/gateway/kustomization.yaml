# Agents parse, and derive spans and metrics. The gateway alone talks to the backends, and writes one
# report for the whole cluster.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: klogscope
resources:
  - ../../base
  - statefulset.yaml
  - service.yaml
patches:
  - path: agent-patch.yaml
configMapGenerator:
  - name: klogscope-gateway
    files:
      - collector.yaml
