apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: klogscope-gateway
  labels:
    app.kubernetes.io/name: klogscope
    app.kubernetes.io/component: gateway
spec:
  serviceName: klogscope-gateway
  replicas: 1 # a report covers only the records that its own replica received
  selector:
    matchLabels:
      app.kubernetes.io/name: klogscope
      app.kubernetes.io/component: gateway
  template:
    metadata:
      labels:
        app.kubernetes.io/name: klogscope
        app.kubernetes.io/component: gateway
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "8888"
    spec:
      serviceAccountName: klogscope
      automountServiceAccountToken: false
      nodeSelector:
        kubernetes.io/os: linux
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: collector
          image: otelcol-klog:devel
          args:
            - --config=/etc/klogscope/collector.yaml
          envFrom:
            - configMapRef:
                name: klogscope-backends
          env:
            - name: POD_IP
              valueFrom:
                fieldRef: {fieldPath: status.podIP}
            - name: GOMEMLIMIT
              value: 1500MiB
          ports:
            - {name: otlp-http, containerPort: 4318}
            - {name: health, containerPort: 13133}
            - {name: metrics, containerPort: 8888}
          readinessProbe:
            httpGet: {port: health, path: /}
          livenessProbe:
            httpGet: {port: health, path: /}
            timeoutSeconds: 5
            failureThreshold: 6
          resources:
            requests: {cpu: 500m, memory: 512Mi}
            limits: {cpu: "4", memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - {name: config, mountPath: /etc/klogscope, readOnly: true}
            - {name: state, mountPath: /var/lib/klogscope}
            - {name: report, mountPath: /srv/report}
        # The report quotes logs, so it is served on loopback: to kubectl port-forward, and not to other pods.
        - name: report
          image: busybox:1.37
          command: [httpd, -f, -p, "127.0.0.1:8080", -h, /srv/report]
          resources:
            requests: {cpu: 10m, memory: 16Mi}
            limits: {cpu: 100m, memory: 32Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - {name: report, mountPath: /srv/report, readOnly: true}
      volumes:
        - name: config
          configMap:
            name: klogscope-gateway
        - name: report
          emptyDir: {}
  volumeClaimTemplates:
    - metadata:
        name: state
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests:
            storage: 10Gi
