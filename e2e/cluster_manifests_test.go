//go:build cluster

package e2e

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const controlPlaneNode = `
apiVersion: v1
kind: Node
metadata: {name: cp-a, labels: {kubernetes.io/os: linux}}
spec:
  taints:
    - {key: node-role.kubernetes.io/control-plane, effect: NoSchedule}
    - {key: node-role.kubernetes.io/etcd, effect: NoExecute}
`

func TestClusterAcceptsTheManifests(t *testing.T) {
	for _, dir := range kustomizations(t) {
		t.Run(dir, func(t *testing.T) {
			c := startCluster(t)
			start(t, nil, programIn(t, "KUBE_BIN", "kube-controller-manager"), "--kubeconfig="+c.kubeconfig,
				"--controllers=daemonset,statefulset", "--leader-elect=false", "--secure-port=0")
			run(t, c.create(controlPlaneNode))
			run(t, c.kubectl("apply", "--validate=strict", "--warnings-as-errors", "--kustomize="+inCheckout(t, "deploy/"+dir)))

			// A pod exists only if its controller found a node that it tolerates, and admission let it in.
			var want []string
			for _, o := range kustomize(t, dir) {
				if o.Kind == "DaemonSet" || o.Kind == "StatefulSet" {
					want = append(want, o.Metadata.Name)
				}
			}
			eventually(t, func(collect *assert.CollectT) {
				owners, err := c.kubectl("get", "pods", "--namespace=klogscope", "--output=jsonpath={..ownerReferences[0].name}").Output()
				require.NoError(collect, err)
				assert.ElementsMatch(collect, want, strings.Fields(string(owners)))
			})

			rightsOf := func(account string) string {
				return run(t, c.kubectl("auth", "can-i", "--list", "--namespace=klogscope", "--as=system:serviceaccount:klogscope:"+account))
			}
			assert.Equal(t, rightsOf("unbound"), rightsOf("klogscope"))
			assert.NotContains(t, run(t, c.kubectl("get", "pods", "--namespace=klogscope", "--output=yaml")), "serviceAccountToken")
		})
	}
}
