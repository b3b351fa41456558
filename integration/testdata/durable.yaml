extensions:
  file_storage: {directory: "${env:DIR}/state", create_directory: true}
receivers:
  klog: {storage: file_storage}
exporters:
  otlp_http:
    sending_queue: {storage: file_storage}
service:
  extensions: [file_storage]
