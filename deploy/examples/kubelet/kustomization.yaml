# Also reads the kubelet's log, which kubelet-journal.service copies from the journal to a file.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: klogscope
resources:
  - ../../base
configMapGenerator:
  - name: klogscope-agent
    behavior: merge
    files:
      - kubelet.yaml
patches:
  - target:
      kind: DaemonSet
    patch: |
      - op: add
        path: /spec/template/spec/containers/0/args/-
        value: --config=/etc/klogscope/kubelet.yaml
      - op: add
        path: /spec/template/spec/containers/0/volumeMounts/-
        value: {name: kubelet-log, mountPath: /var/log/kubelet-journal, readOnly: true}
      - op: add
        path: /spec/template/spec/volumes/-
        value: {name: kubelet-log, hostPath: {path: /var/log/kubelet-journal, type: DirectoryOrCreate}}
