# Where a line does not name its lock, the engine supplies the last one that its writer named.
rules:
  - name: lease-candidate
    literal: ttempting to acquire leader lease
    pattern: '^[Aa]ttempting to acquire leader lease(?: +(?P<lock>\S+?))?\.\.\.'
    attributes: {klog.lease.kind: leader_election, klog.lease.name: $lock}
    examples:
      match:
        - line: 'attempting to acquire leader lease  kube-system/a.example.com...'
          attributes: {klog.lease.name: kube-system/a.example.com}
        - line: '"Attempting to acquire leader lease..." lock="kube-system/kube-scheduler"'
          attributes: {klog.lease.name: kube-system/kube-scheduler}
      no_match: ['not attempting to acquire leader lease']

  - name: lease-acquired
    event: lease.acquired
    literal: uccessfully acquired lease
    pattern: '^[Ss]uccessfully acquired lease(?: (?P<lock>\S+))?'
    attributes: {klog.lease.kind: leader_election, klog.lease.name: $lock}
    examples:
      match:
        - line: successfully acquired lease kube-system/kube-scheduler
          attributes: {klog.lease.name: kube-system/kube-scheduler}
        - line: '{"ts":1753121332053.93,"caller":"leaderelection/leaderelection.go:272","msg":"Successfully acquired lease","v":0,"lock":"a/b"}'
          attributes: {klog.lease.name: a/b}
      no_match: [failed to acquire lease kube-system/kube-scheduler]

  - name: lease-lost
    event: lease.lost
    literal: ailed to renew lease
    pattern: '^[Ff]ailed to renew lease(?: (?P<lock>[^\s:]*/[^\s]+?):|:|$)'
    attributes: {klog.lease.kind: leader_election, klog.lease.name: $lock}
    error_type: detect
    examples:
      match:
        - line: 'failed to renew lease kube-system/kube-scheduler: timed out waiting for the condition'
          attributes: {klog.lease.name: kube-system/kube-scheduler, error.type: timeout}
        - line: '"Failed to renew lease" lock="a/b" err="context canceled"'
          attributes: {klog.lease.name: a/b, error.type: canceled}
      no_match: [leaderelection lost, 'failed to renew lease for secret db: denied']

  - name: lease-read-failed
    event: lease.error
    literal: ['error retrieving resource lock ', Error retrieving lease lock]
    pattern: '^(?:error retrieving resource lock (?P<lock>\S+?):|Error retrieving lease lock)'
    attributes: {klog.lease.kind: leader_election, klog.lease.name: $lock}
    error_type: detect
    examples:
      match:
        - line: 'error retrieving resource lock a/b: leases.coordination.k8s.io "b" is forbidden: User "c" cannot get resource "leases" in API group "coordination.k8s.io" in the namespace "a"'
          attributes: {klog.lease.name: a/b, error.type: forbidden}
        - line: '"Error retrieving lease lock" err="Get \"https://192.0.2.1/apis/coordination.k8s.io/v1/namespaces/a/leases/b?timeout=5s\": context deadline exceeded" lock="a/b"'
          attributes: {klog.lease.name: a/b, error.type: timeout}
      no_match: [lock is held by node-b and has not yet expired]

  - name: lease-write-failed
    event: lease.error
    literal: [Failed to update lock, Failed to release l, rror initially creating lea, Failed to update lease optimistically]
    pattern: '^(?:Failed to (?:update lock|update lease optimistically|release l(?:ock|ease))|[Ee]rror initially creating lea(?:der election|se lock))(?:[^"]*"https?://[^"]*/namespaces/(?P<space>[^/"]+)/\w+/(?P<name>[^?"]+))?'
    attributes: {klog.lease.kind: leader_election, klog.lease.name: [$lock, $space/$name]}
    error_type: detect
    examples:
      match:
        - line: 'Failed to update lock: etcdserver: request timed out'
          attributes: {klog.lease.name: '', error.type: etcd_timeout}
        - line: 'Failed to update lock optimitically: Put "https://192.0.2.1/apis/coordination.k8s.io/v1/namespaces/a/leases/b?timeout=5s": unexpected EOF, falling back to slow path'
          attributes: {klog.lease.name: a/b, error.type: connection_lost}
        - '"Failed to update lease optimistically, falling back to slow path" lock="a/b" err="EOF"'
        - 'error initially creating leader election record: namespaces "a" not found'
        - '"Error initially creating lease lock" err="denied" lock="a/b"'
        - 'Failed to release lock: resource name may not be empty'
        - '"Failed to release lease" err="denied" lock="a/b"'
      no_match: ['Failed to release lvm volume']

  # From 1.35 this is also the node lease's message. Only leader election has the pair "lock".
  - name: lease-update-failed
    event: lease.error
    literal: Failed to update lease
    pattern: '^Failed to update lease(?::|$)'
    pairs: {lock: ''}
    attributes: {klog.lease.kind: leader_election, klog.lease.name: $lock}
    error_type: detect
    examples:
      match:
        - line: '"Failed to update lease" err="the server was unable to return a response in the time allotted" lock="a/b"'
          attributes: {klog.lease.name: a/b, error.type: timeout}
      no_match: ['"Failed to update lease" err="context deadline exceeded"']

  - name: node-lease-failed
    event: lease.error
    literal: [ailed to update lease, ailed to update node lease, ailed to ensure lease exists, ailed to ensure node lease exists]
    pattern: '^[Ff]ailed to (?:update (?:node )?lease(?:, error|:|$)|ensure (?:node )?lease exists)(?:[^"]*"https?://[^"]*/namespaces/(?P<space>[^/"]+)/leases/(?P<name>[^?"]+))?'
    attributes: {klog.lease.kind: node, klog.lease.name: $space/$name}
    error_type: detect
    examples:
      match:
        - line: '"Failed to update lease" err="Put \"https://192.0.2.1/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases/node-a?timeout=10s\": context deadline exceeded"'
          attributes: {klog.lease.kind: node, klog.lease.name: kube-node-lease/node-a, error.type: timeout}
        - 'failed to update lease, error: etcdserver: leader changed'
        - 'failed to ensure lease exists, will retry in 200ms, error: connection refused'
        - '"Failed to ensure lease exists, will retry" err="namespaces \"kube-system\" not found" interval="200ms"'
      no_match: ['failed to update lease using latest lease, fallback to ensure lease, err: failed 5 attempts to update lease']

  # These sum up attempts that were each logged already.
  - name: node-lease-summary
    literal: [update lease using latest lease, attempts to update lease, Will retry updating lease]
    examples:
      match:
        - 'failed to update lease using latest lease, fallback to ensure lease, err: etcdserver: request timed out'
        - '"Will retry updating lease" err="failed 5 attempts to update lease" interval="10s"'
      no_match: ['failed to update lease, error: EOF']
