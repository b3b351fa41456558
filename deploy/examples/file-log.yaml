# The klog processor behind file_log, reading container logs.
receivers:
  file_log:
    include:
      - ${env:LOG_FILES:-/var/log/pods/*/*/*.log}
    start_at: beginning
    include_file_path: true
    # A stack frame and a multi-line value begin with a tab.
    preserve_leading_whitespaces: true
    preserve_trailing_whitespaces: true
    operators:
      - type: container
      # Puts each klog record's lines in one body, so that no batch ends within a record.
      - type: recombine
        combine_field: body
        is_first_entry: body matches '^[IWEF][0-9]{4} [0-9:]{8}[.][0-9]{6} '
        max_unmatched_batch_size: 1 # other programs' lines stay apart
        max_batch_size: 0
        max_log_size: 16MiB # a goroutine dump follows one header

processors:
  klog:

exporters:
  otlp_http:
    endpoint: ${env:OTLP_URL:-http://localhost:4318}
    sending_queue:
      block_on_overflow: true # by default a full queue refuses logs, and most receivers then drop them
      sizer: items
      queue_size: 50000
      batch:
        min_size: 500
        max_size: 2000

service:
  pipelines:
    logs:
      receivers: [file_log]
      processors: [klog]
      exporters: [otlp_http]
