apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: klogscope-agent
spec:
  template:
    spec:
      containers:
        - name: collector
          envFrom: null
          env:
            - {name: LOGS_ENDPOINT, value: "http://klogscope-gateway:4318/v1/logs"}
            - {name: TRACES_ENDPOINT, value: "http://klogscope-gateway:4318/v1/traces"}
            - {name: METRICS_ENDPOINT, value: "http://klogscope-gateway:4318/v1/metrics"}
