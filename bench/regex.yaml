# Merged over raw.yaml: what one would write with file_log's operators to get part of the way.
receivers:
  file_log:
    operators:
      - type: container
      - type: recombine
        combine_field: body
        is_first_entry: body matches "^[IWEF][0-9]{4} "
      - type: regex_parser
        id: header
        on_error: send_quiet
        regex: '^(?P<level>[IWEF])(?P<stamp>\d{4} [\d:.]+) +(?P<pid>\d+) (?P<file>[^:]+):(?P<line>\d+)\] '
        severity: {parse_from: attributes.level, mapping: {info: I, warn: W, error: E, fatal: F}}
        timestamp: {parse_from: attributes.stamp, layout_type: gotime, layout: "0102 15:04:05.000000"}
      - type: add
        id: cut_header
        field: body
        value: EXPR(body[indexOf(body, "] ") + 2:])
      - type: regex_parser
        id: message
        if: body startsWith "\""
        on_error: send_quiet
        regex: '^"(?P<message>[^"]*)" (?P<pairs>.+)'
      - type: key_value_parser
        if: attributes.pairs != nil
        on_error: send_quiet
        parse_from: attributes.pairs
      - type: regex_parser
        id: trace
        if: body startsWith "Trace["
        on_error: send_quiet
        regex: '^Trace\[\d+\]: "(?P<trace>[^"]+)".*total time: (?P<milliseconds>\d+)ms'
      - type: regex_parser
        id: webhook
        if: body startsWith "Failed calling webhook"
        on_error: send_quiet
        regex: 'failing (?P<mode>\w+) (?P<webhook>[^:]+)'
