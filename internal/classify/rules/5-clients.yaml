rules:
  - name: client-throttled
    event: client.throttled
    literal: ['Throttling request took ', due to client-side throttling, Waited before sending request, due to server-side throttling]
    pattern: '^(?:Throttling request took |Waited for )(?P<delay>[0-9.µa-z]+)|^Waited before sending request'
    duration: $delay
    examples:
      match:
        - line: 'Throttling request took 1.5s, request: GET:https://192.0.2.1/api/v1/pods'
          attributes: {klog.duration: '1.5'}
        - line: 'Waited for 1.25s due to client-side throttling, not priority and fairness, request: GET:https://192.0.2.1/api'
          attributes: {klog.duration: '1.25'}
        - line: '"Waited before sending request" delay="2s" reason="client-side throttling, not priority and fairness" verb="GET" URL="https://192.0.2.1/api"'
          attributes: {klog.duration: '2'}
        - line: 'Waited for 1s, retries: 1, retry-after: 1s - retry-reason: due to server-side throttling, FlowSchema UID: "1" - request: GET:https://192.0.2.1/api'
          attributes: {klog.duration: '1'}
      no_match: ['resyncs are slow due to client-side throttling']

  # From 1.23 to 1.32 this warning comes just before the error that the next rule counts.
  - name: watch-list-warning
    literal: ': failed to list '
    pattern: '^\S+\.go:\S+: failed to list '
    examples:
      match:
        - 'k8s.io/client-go/informers/factory.go:134: failed to list *v1.Pod: pods is forbidden: User "a" cannot list resource "pods" in API group "" at the cluster scope'
        - 'storage/cacher.go:/widgets: failed to list example.com/v1, Kind=Widget: EOF'
      no_match: ['k8s.io/client-go/informers/factory.go:134: Failed to watch *v1.Pod: failed to list *v1.Pod: EOF']

  - name: watch-expired
    literal: too old resource version
    examples:
      match: ['factory.go:134: watch of *v1.Pod ended with: too old resource version: 1 (2)']
      no_match: ['factory.go:134: watch of *v1.Pod ended with: very short watch']

  - name: watch-failure
    event: watch.failure
    literal: [Failed to watch, ': Failed to list ', ' ended with: ', watch ended with error]
    pattern: '(?:\.go:\S+: |^\S+: )(?:Failed to (?:watch|list) (?P<type>[^:]+):|watch of (?P<type>.+?) ended with: )|^Failed to watch(?::|$)|^Warning: watch ended with error'
    attributes: {klog.resource: $type}
    error_type: detect
    examples:
      match:
        - line: 'k8s.io/client-go/informers/factory.go:134: Failed to watch *v1.Pod: failed to list *v1.Pod: pods is forbidden: User "a" cannot list resource "pods" in API group "" at the cluster scope'
          attributes: {klog.resource: '*v1.Pod', error.type: forbidden}
        - line: 'pkg/kubelet/kubelet.go:451: Failed to list *v1.Node: Get https://192.0.2.1/api/v1/nodes: dial tcp 192.0.2.1:443: connect: connection refused'
          attributes: {klog.resource: '*v1.Node', error.type: connection_refused}
        - line: '"Failed to watch" err="failed to list *v1.Pod: Unauthorized" logger="UnhandledError" reflector="factory.go:160" type="*v1.Pod"'
          attributes: {klog.resource: '*v1.Pod', error.type: unauthorized}
        - '"Unhandled Error" err="factory.go:160: Failed to watch *v1.Pod: unknown" logger="UnhandledError"'
        - 'factory.go:134: watch of *v1.Pod ended with: an error on the server ("http2: client connection lost") has prevented the request from succeeding'
        - '"Warning: watch ended with error" reflector="factory.go:160" type="*v1.Pod" err="very short watch"'
      no_match: ['Failed to watch directory /sys/fs/cgroup: no space left on device']

  - name: rbac-forbidden
    event: rbac.forbidden
    literal: 'forbidden: User "'
    pattern: 'forbidden: User "(?P<user>[^"]*)" cannot (?P<verb>\w+) (?:(?:resource|path) "(?P<resource>[^"]*)"|(?P<resource>[\w./-]+))'
    attributes: {klog.rbac.user: $user, klog.rbac.verb: $verb, klog.resource: $resource}
    error_type: forbidden
    examples:
      match:
        - line: 'unable to sync: pods is forbidden: User "a" cannot list resource "pods" in API group "" in the namespace "b"'
          attributes: {klog.rbac.user: a, klog.rbac.verb: list, klog.resource: pods}
        - line: 'nodes is forbidden: User "a" cannot list nodes at the cluster scope'
          attributes: {klog.resource: nodes}
        - line: '"Scrape failed" err="forbidden: User \"a\" cannot get path \"/metrics\""'
          attributes: {klog.resource: /metrics}
      no_match: ['pods "a" is forbidden: exceeded quota: compute']

  - name: conflict
    event: conflict
    literal: the object has been modified
    pattern: 'Operation cannot be fulfilled on (?P<resource>[^\s.]+)'
    attributes: {klog.resource: $resource}
    error_type: conflict
    examples:
      match:
        - line: 'Operation cannot be fulfilled on deployments.apps "a": the object has been modified; please apply your changes to the latest version and try again'
          attributes: {klog.resource: deployments}
      no_match: ['Operation cannot be fulfilled on pods "a": StorageError: invalid object']
