# Kubernetes Events come first: they quote other errors, which must not be counted again.
rules:
  - name: event-rejected-by-etcd
    event: etcd.error
    literal: [Server rejected event, Unable to write event]
    pattern: '(?s)^(?:Server rejected|Unable to write) event(?: \([^)]*\): [^&]*| ''.*\}'': ''[^{]*|: ''[^&{]*)etcdserver: '
    error_type: detect
    examples:
      match:
        - line: |
            Server rejected event '&v1.Event{Message:"pulled", Count:7}': 'etcdserver: request timed out' (will not retry!)
          attributes: {error.type: etcd_timeout}
        - '"Server rejected event (will not retry!)" err="etcdserver: leader changed" event="&Event{}"'
        - "Unable to write event: 'etcdserver: no leader' (may retry after sleeping)"
      no_match:
        - |
          Server rejected event '&v1.Event{Message:"etcdserver: request timed out"}': 'namespaces "a" not found' (will not retry!)

  - name: event-not-written
    literal: [Server rejected event, Unable to write event]
    pattern: '^(?:Server rejected|Unable to write) event'
    examples:
      match:
        - |
          Server rejected event '&v1.Event{Message:"failed calling webhook \"a.example.com\": EOF"}': 'namespaces "a" not found' (will not retry!)
      no_match: ['sync failed: Server rejected event']

  - name: event-text
    event: k8s.event
    literal: 'Event(v1.ObjectReference{'
    pattern: '\}\): type: ''(?P<type>\w*)'' reason: ''(?P<reason>[^'']*)'''
    attributes: {klog.k8s_event.type: $type, klog.k8s_event.reason: $reason}
    examples:
      match:
        - line: |
            Event(v1.ObjectReference{Kind:"ReplicaSet", Name:"web"}): type: 'Warning' reason: 'FailedCreate' Error creating: failed calling webhook "a.example.com": EOF
          attributes: {klog.k8s_event.type: Warning, klog.k8s_event.reason: FailedCreate}
      no_match: ['Event(v1.ObjectReference{Kind:"Pod"']

  - name: event-structured
    event: k8s.event
    literal: Event occurred
    pairs: {reason: ''}
    attributes: {klog.k8s_event.type: $type, klog.k8s_event.reason: $reason}
    examples:
      match:
        - line: '"Event occurred" object="shop/web" kind="ReplicaSet" apiVersion="apps/v1" type="Normal" reason="SuccessfulCreate" message="Created pod: web-1"'
          attributes: {klog.k8s_event.type: Normal, klog.k8s_event.reason: SuccessfulCreate}
        - '{"ts":1753121332053.93,"caller":"record/event.go:376","msg":"Event occurred","v":0,"object":{"name":"web","namespace":"shop"},"type":"Warning","reason":"FailedCreate"}'
      no_match: ['Event occurred twice']
