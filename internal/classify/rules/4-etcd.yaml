rules:
  - name: etcd-slow-request
    event: etcd.slow
    literal: apply request took too long
    pairs:
      request: '^(?:header:<[^>]*> (?P<operation>\w+))?(?:.*?key:"/registry/(?:[^/"]*\.[^/"]*/)?(?P<resource>\w+))?'
    attributes: {klog.etcd.operation: [$operation, range], klog.resource: $resource}
    duration: $took
    examples:
      match:
        - line: '{"level":"warn","ts":"2023-02-08T12:18:34.142Z","caller":"etcdserver/util.go:166","msg":"apply request took too long","took":"545ms","prefix":"read-only range ","request":"key:\"/registry/leases/a/b\" "}'
          attributes: {klog.etcd.operation: range, klog.resource: leases, klog.duration: '0.545'}
        - line: '{"level":"warn","ts":"2023-02-08T12:18:34.142Z","msg":"apply request took too long","took":"1.5s","request":"header:<ID:1 > txn:<compare:<target:MOD key:\"/registry/example.com/widgets/a\" > >"}'
          attributes: {klog.etcd.operation: txn, klog.resource: widgets}
      no_match: ['apply request took too long, said etcd']

  - name: etcd-slow-request-text
    event: etcd.slow
    literal: took too long (
    pattern: '^(?:\S+ )?(?:read-only range )?request "(?:header:<[^>]*> (?P<operation>\w+))?(?:.*?key:\\"/registry/(?:[^/"]*\.[^/"]*/)?(?P<resource>\w+))?.* took too long \((?P<took>[^)]+)\)'
    attributes: {klog.etcd.operation: [$operation, range], klog.resource: $resource}
    duration: $took
    examples:
      match:
        - line: '2020-03-25 13:08:19.610359 W | etcdserver: read-only range request "key:\"/registry/pods/a\" " with result "error:etcdserver: request timed out" took too long (7.5s) to execute'
          attributes: {klog.etcd.operation: range, klog.resource: pods, klog.duration: '7.5'}
        - line: 'request "header:<ID:3 > put:<key:\"a\" value_size:55 >" with result "size:6" took too long (132ms) to execute'
          attributes: {klog.etcd.operation: put}
      no_match: ['the probe took too long (3s)']

  # A slow request also prints this, and a trace[…] line that no rule matches. Neither counts it again.
  - name: etcd-slow-request-detail
    literal: request stats
    pairs: {time spent: ''}
    examples:
      match: ['{"level":"warn","ts":"2023-02-08T12:18:34.142Z","msg":"request stats","time spent":"546ms"}']
      no_match: [request stats are off]

  - name: etcd-slow-disk
    event: etcd.slow
    literal: [slow fdatasync, 'sync duration of ']
    pattern: '^slow fdatasync|sync duration of (?P<took>[^,]+), expected less than'
    attributes: {klog.etcd.operation: fdatasync}
    duration: $took
    examples:
      match:
        - line: '{"level":"warn","ts":"2023-02-08T12:18:34.142Z","caller":"wal/wal.go:845","msg":"slow fdatasync","took":"3s","expected-duration":"1s"}'
          attributes: {klog.duration: '3'}
        - line: '2019-01-02 15:04:05.000000 W | wal: sync duration of 1.25s, expected less than 1s'
          attributes: {klog.duration: '1.25'}
      no_match: [informer resync duration of 10m]

  - name: etcd-late-heartbeat
    event: etcd.slow
    literal: failed to send out heartbeat on time
    pattern: 'heartbeat on time(?: \(exceeded the \S+ timeout for (?P<late>[^,)]+))?'
    duration: [$late, '${exceeded-duration}']
    once_per: 50ms # it is printed once for each peer
    examples:
      match:
        - line: '{"level":"warn","ts":"2023-02-08T12:18:42.266Z","msg":"leader failed to send out heartbeat on time; took too long, leader is overloaded likely from slow disk","to":"a2","exceeded-duration":"2.5s"}'
          attributes: {klog.duration: '2.5'}
        - line: '2019-01-02 15:04:05.000000 W | etcdserver: failed to send out heartbeat on time (exceeded the 100ms timeout for 250ms, to a2)'
          attributes: {klog.duration: '0.25'}
      no_match: ['2019-01-02 15:04:05.000000 W | etcdserver: server is likely overloaded']

  - name: etcd-slow-read-index
    event: etcd.slow
    literal: waiting for ReadIndex response took too long
    duration: '${retry-timeout}'
    examples:
      match: ['{"level":"warn","ts":"2023-02-08T12:18:42.266Z","msg":"waiting for ReadIndex response took too long, retrying","retry-timeout":"500ms"}']
      no_match: [waiting for ReadIndex response]

  - name: etcd-read-index-timeout
    event: etcd.error
    literal: timed out waiting for read index response
    error_type: etcd_timeout
    examples:
      match: ['2020-03-25 13:08:19.610050 W | etcdserver: timed out waiting for read index response (local node might have slow network)']
      no_match: [timed out waiting for the condition]

  - name: etcd-leader-change
    event: etcd.leader_change
    literal: 'raft.node: '
    pattern: 'raft\.node: \w+ (?:elected leader|changed leader from|lost leader) '
    examples:
      match:
        - '{"level":"info","ts":"2023-02-08T12:18:42.266Z","logger":"raft","msg":"raft.node: a1 elected leader a2 at term 7"}'
        - 'raft2020/03/25 13:08:19 INFO: raft.node: a1 changed leader from a2 to a3 at term 8'
        - '2019-01-02 15:04:05.000000 I | raft: raft.node: a1 lost leader a2 at term 9'
      no_match: ['a1 ignored MsgVote from a2 at term 79: lease is not expired (remaining ticks: 9)']

  - name: etcd-out-of-space
    event: etcd.error
    literal: [alarm NOSPACE raised, exceeded backend quota]
    error_type: etcd_no_space
    examples:
      match:
        - '2019-01-02 15:04:05.000000 W | etcdserver: alarm NOSPACE raised by peer a1'
        - '{"level":"warn","ts":"2023-02-08T12:18:42.266Z","msg":"message exceeded backend quota; raising alarm"}'
      no_match: [enabled backend quota with default value]

  - name: etcd-space-alarm
    event: etcd.error
    literal: alarm raised
    pairs: {alarm: NOSPACE}
    error_type: etcd_no_space
    examples:
      match: ['{"level":"warn","ts":"2023-02-08T12:18:42.266Z","msg":"alarm raised","alarm":"NOSPACE","from":"a1"}']
      no_match: ['"alarm raised" alarm="fire"']

  - name: etcd-health-check
    event: etcd.error
    literal: ['[-]etcd failed', '[-]etcd-readiness failed']
    error_type: detect
    examples:
      match:
        - line: |
            I0102 15:04:05.000000       1 healthz.go:261] etcd check failed: readyz
            [-]etcd failed: error getting data from etcd: context deadline exceeded
          attributes: {error.type: timeout}
      no_match: ['[+]etcd ok', '[-]informer-sync failed: not finished']

  - name: etcd-compacted
    literal: required revision has been compacted
    examples:
      match: ['watch chan error: etcdserver: mvcc: required revision has been compacted']
      no_match: ['watch chan error: etcdserver: no leader']

  # The client prints this for each failed attempt, also when its caller merely went away.
  - name: etcd-client-canceled
    literal: retrying of unary invoker failed
    pattern: 'code = Canceled'
    examples:
      match: ['{"level":"warn","ts":"2023-02-08T12:18:42.266Z","msg":"retrying of unary invoker failed","error":"rpc error: code = Canceled desc = context canceled"}']
      no_match: ['{"level":"warn","ts":"2023-02-08T12:18:42.266Z","msg":"retrying of unary invoker failed","error":"rpc error: code = Unavailable"}']

  - name: etcd-client-retry
    event: etcd.error
    literal: retrying of unary invoker failed
    error_type: detect
    examples:
      match:
        - line: '{"level":"warn","ts":"2023-02-08T12:18:42.266Z","logger":"etcd-client","msg":"retrying of unary invoker failed","attempt":0,"error":"rpc error: code = DeadlineExceeded desc = context deadline exceeded"}'
          attributes: {error.type: timeout}
      no_match: [retrying of unary invoker]

  - name: etcd-error
    event: etcd.error
    literal:
      - 'etcdserver: request timed out'
      - 'etcdserver: leader changed'
      - 'etcdserver: no leader'
      - 'etcdserver: too many requests'
      - 'etcdserver: request is too large'
      - 'mvcc: database space exceeded'
    error_type: detect
    examples:
      match:
        - line: 'apiserver received an error that is not an metav1.Status: rpctypes.EtcdError{code:0xe, desc:"etcdserver: request timed out"}'
          attributes: {error.type: etcd_timeout}
        - line: '"Unhandled Error" err="watch chan error: etcdserver: no leader" logger="UnhandledError"'
          attributes: {error.type: etcd_no_leader}
        - line: 'failed to sync: etcdserver: mvcc: database space exceeded'
          attributes: {error.type: etcd_no_space}
      no_match: ['Failed to update lock: etcdserver: request timed out']
