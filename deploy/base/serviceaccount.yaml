# Bound to no role: a pod's identity is read from the path of its log.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: klogscope
automountServiceAccountToken: false
