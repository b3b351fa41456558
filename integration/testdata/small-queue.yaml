exporters:
  otlp_http:
    sending_queue: {sizer: items, queue_size: 100}
