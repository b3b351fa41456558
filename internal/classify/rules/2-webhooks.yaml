rules:
  - name: webhook-failure
    event: webhook.failure
    literal: 'calling webhook, failing '
    pattern: '^(?:Failed|Panic) calling webhook, failing (?P<mode>open|closed) (?P<name>[^\s:]+)'
    attributes: {klog.webhook.name: $name, klog.webhook.failure_mode: $mode}
    error_type: detect
    examples:
      match:
        - line: 'W0822 14:43:48.948204       1 dispatcher.go:210] Failed calling webhook, failing open a.example.com: failed calling webhook "a.example.com": failed to call webhook: Post "https://a.b.svc:443/m?timeout=10s": service "a" not found'
          attributes: {klog.webhook.name: a.example.com, klog.webhook.failure_mode: open, error.type: not_found}
        - line: 'Failed calling webhook, failing closed b.example.com: failed calling admission webhook "b.example.com": Post https://b:443/?timeout=30s: dial tcp 192.0.2.1:443: getsockopt: no route to host'
          attributes: {klog.webhook.failure_mode: closed, error.type: unreachable}
        - line: '{"ts":1753121332053.93,"caller":"mutating/dispatcher.go:225","msg":"Failed calling webhook, failing closed c.example.com: failed calling webhook \"c.example.com\": context deadline exceeded\n","v":0}'
          attributes: {klog.webhook.name: c.example.com, error.type: timeout}
        - line: 'Panic calling webhook, failing open d.example.com: boom'
          attributes: {error.type: _OTHER}
      no_match:
        - 'apiserver said: Failed calling webhook, failing open a.example.com: EOF'
        - 'Context canceled when calling webhook a.example.com'

  - name: webhook-denied
    event: webhook.denied
    literal: ['rejected by webhook "', '" denied the request']
    pattern: '(?:^rejected by|admission) webhook \\?"(?P<name>[^"\\]+)'
    attributes: {klog.webhook.name: $name}
    examples:
      match:
        - line: 'rejected by webhook "a.example.com": &errors.StatusError{ErrStatus:v1.Status{Message:"admission webhook \"a.example.com\" denied the request: no"}}'
          attributes: {klog.webhook.name: a.example.com}
        - '"Reconciler error" err="admission webhook \"a.example.com\" denied the request: no"'
      no_match: ['user "a" denied the request']

  - name: webhook-echo
    event: webhook.echo
    literal: ['failed calling webhook "', 'failed calling admission webhook "']
    pattern: 'failed calling (?:admission )?webhook "(?P<name>[^"]+)"'
    attributes: {klog.webhook.name: $name}
    error_type: detect
    examples:
      match:
        - line: 'failed calling webhook "a.example.com": failed to call webhook: Post "https://a:443/?timeout=10s": dial tcp 192.0.2.1:443: connect: connection refused'
          attributes: {klog.webhook.name: a.example.com, error.type: connection_refused}
        - line: '"Unhandled Error" err="failed calling webhook \"a.example.com\": x509: certificate signed by unknown authority" logger="UnhandledError"'
          attributes: {error.type: certificate_untrusted}
        - 'Internal error occurred: failed calling admission webhook "a.example.com": no endpoints available for service "a"'
      no_match: ['Failed calling webhook, failing open a.example.com: failed calling webhook "a.example.com": EOF']

  # A conversion webhook's failure has no line of its own: every mention is a quote.
  - name: webhook-conversion
    event: webhook.echo
    literal: 'conversion webhook for '
    pattern: 'conversion webhook for (?P<group>[^/\s]*)/\w+, Kind=(?P<kind>\w+) (?:failed|returned)'
    attributes: {klog.webhook.name: 'conversion of $kind.$group'}
    error_type: detect
    examples:
      match:
        - line: 'cacher (widgets.example.com): unexpected ListAndWatch error: failed to list example.com/v1, Kind=Widget: conversion webhook for example.com/v2, Kind=Widget failed: Post "https://w:443/convert?timeout=30s": service "w" not found'
          attributes: {klog.webhook.name: conversion of Widget.example.com, error.type: not_found}
      no_match: ['Registering a conversion webhook for Widget']
