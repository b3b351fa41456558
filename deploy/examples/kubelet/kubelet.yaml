# Merged over the base's collector.yaml.
receivers:
  klog/kubelet:
    include:
      - /var/log/kubelet-journal/kubelet.log
    start_at: beginning
    storage: file_storage
    resource:
      k8s.node.name: ${env:NODE_NAME}

service:
  pipelines:
    logs:
      receivers: [klog, klog/kubelet]
