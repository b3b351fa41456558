# Values for the opentelemetry-collector chart that give the DaemonSet of ../base.
# Set the image, and create the ConfigMap klogscope-backends, as docs/deployment.md shows.
mode: daemonset
fullnameOverride: klogscope # the receiver skips the logs of pods named klogscope-*

image:
  repository: otelcol-klog
  tag: devel
command:
  name: otelcol-klog
  extraArgs:
    - --feature-gates=extension.healthcheck.useComponentStatus

serviceAccount:
  automountServiceAccountToken: false
nodeSelector:
  kubernetes.io/os: linux
tolerations:
  - operator: Exists
podAnnotations:
  prometheus.io/scrape: "true"
  prometheus.io/port: "8888"

podSecurityContext:
  runAsUser: 10001
  runAsGroup: 0 # containerd writes logs as root:root, mode 0640
  seccompProfile:
    type: RuntimeDefault
securityContext:
  runAsNonRoot: true
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]
initContainers:
  - name: open-state-to-group
    image: busybox:1.37
    command: [chmod, "0770", /var/lib/klogscope]
    securityContext:
      runAsUser: 0
      allowPrivilegeEscalation: false
      readOnlyRootFilesystem: true
      capabilities:
        drop: [ALL]
    resources:
      requests: {cpu: 10m, memory: 16Mi}
      limits: {cpu: 100m, memory: 32Mi}
    volumeMounts:
      - {name: state, mountPath: /var/lib/klogscope}

resources:
  requests: {cpu: 100m, memory: 128Mi}
  limits: {cpu: "1", memory: 512Mi}
useGOMEMLIMIT: false # the chart's value would be above the point where memory_limiter refuses logs

extraEnvsFrom:
  - configMapRef:
      name: klogscope-backends
extraEnvs:
  - name: NODE_NAME
    valueFrom:
      fieldRef: {fieldPath: spec.nodeName}
  - name: POD_NAMESPACE
    valueFrom:
      fieldRef: {fieldPath: metadata.namespace}
  - name: POD_IP
    valueFrom:
      fieldRef: {fieldPath: status.podIP}
  - name: GOMEMLIMIT
    value: 380MiB

extraVolumes:
  - name: pod-logs
    hostPath: {path: /var/log/pods, type: Directory}
  - name: state
    hostPath: {path: /var/lib/klogscope, type: DirectoryOrCreate}
extraVolumeMounts:
  - {name: pod-logs, mountPath: /var/log/pods, readOnly: true}
  - {name: state, mountPath: /var/lib/klogscope}

ports:
  otlp: {enabled: false}
  otlp-http: {enabled: false}
  jaeger-compact: {enabled: false}
  jaeger-thrift: {enabled: false}
  jaeger-grpc: {enabled: false}
  zipkin: {enabled: false}
  metrics: {enabled: true}
  health: {enabled: true, containerPort: 13133, servicePort: 13133, protocol: TCP}
readinessProbe:
  httpGet: {port: 13133, path: /status}
livenessProbe:
  httpGet: {port: 13133, path: "/status?pipeline=extensions"}
  timeoutSeconds: 5
  failureThreshold: 6

# A copy of ../base/collector.yaml, which has the comments. Unlike `config`, this key is not merged with
# the chart's defaults, which name components that otelcol-klog lacks.
alternateConfig:
  receivers:
    klog:
      include:
        - /var/log/pods/*/*/*.log
      exclude:
        - /var/log/pods/${env:POD_NAMESPACE}_klogscope-*/*/*.log
      start_at: beginning
      storage: file_storage
      resource:
        k8s.node.name: ${env:NODE_NAME}
  processors:
    memory_limiter:
      check_interval: 1s
      limit_mib: 460
      spike_limit_mib: 60
  connectors:
    klog_signals:
      max_age: 10m
  exporters:
    klog_report:
      path: /var/lib/klogscope/report.html
    otlp_http:
      logs_endpoint: ${env:LOGS_ENDPOINT}
      traces_endpoint: ${env:TRACES_ENDPOINT}
      metrics_endpoint: ${env:METRICS_ENDPOINT}
      retry_on_failure:
        max_elapsed_time: 0s
      sending_queue:
        storage: file_storage
        block_on_overflow: true
        num_consumers: 1
        sizer: bytes
        queue_size: 268435456
        batch:
          min_size: 262144
          max_size: 2097152
          flush_timeout: 1s
  extensions:
    file_storage:
      directory: /var/lib/klogscope
      compaction:
        directory: /var/lib/klogscope
        on_rebound: true
        cleanup_on_start: true
    health_check:
      http:
        endpoint: "[${env:POD_IP}]:13133"
      component_health:
        include_permanent_errors: true
        include_recoverable_errors: true
        recovery_duration: 30s
  service:
    extensions: [file_storage, health_check]
    pipelines:
      logs:
        receivers: [klog]
        processors: [memory_limiter]
        exporters: [otlp_http, klog_signals, klog_report]
      traces:
        receivers: [klog_signals]
        exporters: [otlp_http]
      metrics:
        receivers: [klog_signals]
        exporters: [otlp_http]
    telemetry:
      metrics:
        readers:
          - pull:
              exporter:
                prometheus:
                  host: ${env:POD_IP}
                  port: 8888
                  without_type_suffix: true
                  without_units: true
