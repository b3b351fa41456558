apiVersion: v1
kind: Service
metadata:
  name: klogscope-gateway
spec:
  selector:
    app.kubernetes.io/name: klogscope
    app.kubernetes.io/component: gateway
  ports:
    - {name: otlp-http, port: 4318, targetPort: otlp-http}
