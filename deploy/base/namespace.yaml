apiVersion: v1
kind: Namespace
metadata:
  name: klogscope
  labels:
    # The stricter Pod Security levels forbid hostPath volumes.
    pod-security.kubernetes.io/enforce: privileged
