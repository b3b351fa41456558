apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: klogscope-agent
  labels:
    app.kubernetes.io/name: klogscope
    app.kubernetes.io/component: agent
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: klogscope
      app.kubernetes.io/component: agent
  updateStrategy:
    rollingUpdate:
      maxUnavailable: 10%
      maxSurge: 0 # only one pod can hold the lock on a node's checkpoint
  template:
    metadata:
      labels:
        app.kubernetes.io/name: klogscope
        app.kubernetes.io/component: agent
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "8888"
    spec:
      serviceAccountName: klogscope
      automountServiceAccountToken: false
      nodeSelector:
        kubernetes.io/os: linux
      tolerations:
        - operator: Exists # control-plane nodes, and nodes in trouble, have the logs that matter
      securityContext:
        runAsUser: 10001
        runAsGroup: 0 # containerd writes logs as root:root, mode 0640
        seccompProfile:
          type: RuntimeDefault
      initContainers:
        # The kubelet creates a hostPath as root:root, mode 0755, and fsGroup does not apply to it.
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
      containers:
        - name: collector
          image: otelcol-klog:devel
          args:
            - --config=/etc/klogscope/collector.yaml
            - --feature-gates=extension.healthcheck.useComponentStatus
          envFrom:
            - configMapRef:
                name: klogscope-backends
          env:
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
          ports:
            - {name: health, containerPort: 13133}
            - {name: metrics, containerPort: 8888}
          # A checkpoint that cannot be saved fails readiness alone, since a restart would repeat logs.
          readinessProbe:
            httpGet: {port: health, path: /status}
          livenessProbe:
            httpGet: {port: health, path: "/status?pipeline=extensions"}
            timeoutSeconds: 5
            failureThreshold: 6
          resources:
            requests: {cpu: 100m, memory: 128Mi}
            limits: {cpu: "1", memory: 512Mi}
          securityContext:
            runAsNonRoot: true
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - {name: config, mountPath: /etc/klogscope, readOnly: true}
            - {name: pod-logs, mountPath: /var/log/pods, readOnly: true}
            - {name: state, mountPath: /var/lib/klogscope}
      volumes:
        - name: config
          configMap:
            name: klogscope-agent
        - name: pod-logs
          hostPath: {path: /var/log/pods, type: Directory}
        - name: state
          hostPath: {path: /var/lib/klogscope, type: DirectoryOrCreate}
