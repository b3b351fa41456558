rules:
  - name: tls-error
    event: tls.error
    literal: ['x509: certificate ', 'x509: cannot validate', 'TLS handshake error from ', 'tls: failed to verify certificate']
    error_type: detect
    examples:
      match:
        - line: '"Unable to authenticate the request" err="x509: certificate has expired or is not yet valid: current time 2024-01-02T15:04:05Z is after 2023-01-02T15:04:05Z"'
          attributes: {error.type: certificate_expired}
        - line: 'Get "https://a": tls: failed to verify certificate: x509: certificate is valid for b, not a'
          attributes: {error.type: certificate_name}
        - line: '2024/01/02 15:04:05 http: TLS handshake error from 192.0.2.1:4000: EOF'
          attributes: {error.type: connection_lost}
      no_match: ['"Unable to authenticate the request" err="invalid bearer token"']

  - name: request-timeout
    event: request.timeout
    literal: imeout or abort while handling
    pattern: '^[Tt]imeout or abort while handling'
    error_type: timeout
    examples:
      match:
        - 'timeout or abort while handling: method=GET URI="/api/v1/pods" audit-ID="1"'
        - '"Timeout or abort while handling" logger="UnhandledError" method="GET" URI="/api/v1/pods" auditID="1"'
      no_match: ['apiserver was unable to write a JSON response: http: Handler timeout']

  # The same request can add any of these.
  - name: request-timeout-aftermath
    literal: ['http: Handler timeout', ost-timeout activity]
    attributes: {klog.follows: request.timeout}
    examples:
      match:
        - 'apiserver was unable to write a fallback JSON response: http: Handler timeout'
        - 'post-timeout activity - time-elapsed: 19µs, GET "/api/v1/pods" result: <nil>'
        - '"Post-timeout activity" timeElapsed="3ms" method="GET" path="/api/v1/pods"'
      no_match: ['timeout or abort while handling: GET "/api"']

  - name: pleg-starting
    literal: 'PLEG is not healthy'
    pattern: 'pleg has yet to be successful|last seen active 2562047h'
    examples:
      match:
        - '"Skipping pod synchronization" err="[container runtime status check may not have completed yet, PLEG is not healthy: pleg has yet to be successful]"'
        - 'skipping pod synchronization - [PLEG is not healthy: pleg was last seen active 2562047h47m16.854775807s ago; threshold is 3m0s]'
      no_match: ['PLEG is not healthy: pleg was last seen active 3m5s ago; threshold is 3m0s']

  - name: pleg-unhealthy
    event: pleg.unhealthy
    literal: 'PLEG is not healthy'
    pattern: '^[Ss]kipping pod synchronization.*pleg was last seen active (?P<age>\S+) ago'
    duration: $age
    examples:
      match:
        - line: '"Skipping pod synchronization" err="PLEG is not healthy: pleg was last seen active 3m5s ago; threshold is 3m0s"'
          attributes: {klog.duration: '185'}
        - 'skipping pod synchronization - [container runtime is down, PLEG is not healthy: pleg was last seen active 4m0s ago; threshold is 3m0s]'
      no_match: ['Node became not ready: PLEG is not healthy: pleg was last seen active 3m5s ago']
