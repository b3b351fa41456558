# For nodes whose logs only their owner may read. The container still has no capabilities.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../../base
patches:
  - patch: |
      apiVersion: apps/v1
      kind: DaemonSet
      metadata:
        name: klogscope-agent
        namespace: klogscope
      spec:
        template:
          spec:
            initContainers: null
            securityContext:
              runAsUser: 0
            containers:
              - name: collector
                securityContext:
                  runAsNonRoot: false
