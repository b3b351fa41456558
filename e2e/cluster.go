//go:build cluster

package e2e

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// cluster is an etcd and a kube-apiserver on loopback. It has no kubelet, so no pod runs.
type cluster struct {
	etcd          *process
	logs          string // the directory of etcd.log and kube-apiserver.log
	kubeconfig    string
	kubectlPath   string
	discoveryHome string
}

func startCluster(t *testing.T) *cluster {
	t.Helper()
	dir, port, token := t.TempDir(), freePort(t), rand.Text()
	c := &cluster{logs: t.TempDir(), kubectlPath: programIn(t, "KUBE_BIN", "kubectl"), discoveryHome: t.TempDir()}

	clients, peers := "http://"+freeAddress(t), "http://"+freeAddress(t)
	c.etcd = startLoggingTo(t, filepath.Join(c.logs, "etcd.log"), nil, programIn(t, "KUBE_BIN", "etcd"),
		"--listen-client-urls="+clients, "--advertise-client-urls="+clients,
		"--listen-peer-urls="+peers, "--initial-advertise-peer-urls="+peers, "--initial-cluster=default="+peers)
	c.etcd.await(t, func() bool { return answers(clients + "/health") })

	key := appendFile(t, filepath.Join(dir, "service-accounts.key"), newSigningKey(t))
	apiserver := startLoggingTo(t, filepath.Join(c.logs, "kube-apiserver.log"), nil, programIn(t, "KUBE_BIN", "kube-apiserver"),
		"-v=2", "--etcd-servers="+clients, "--cert-dir="+dir, "--bind-address=127.0.0.1", "--secure-port="+port,
		"--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none", "--service-cluster-ip-range=10.96.0.0/24",
		"--authorization-mode=RBAC", "--token-auth-file="+appendFile(t, filepath.Join(dir, "tokens.csv"), token+",admin,admin,system:masters\n"),
		"--service-account-issuer=https://127.0.0.1:"+port, "--service-account-key-file="+key, "--service-account-signing-key-file="+key)
	c.kubeconfig = appendFile(t, filepath.Join(dir, "kubeconfig"), fmt.Sprintf(`
apiVersion: v1
kind: Config
clusters: [{name: e2e, cluster: {server: "https://127.0.0.1:%s", certificate-authority: apiserver.crt}}]
users: [{name: e2e, user: {token: %q}}]
contexts: [{name: e2e, context: {cluster: e2e, user: e2e}}]
current-context: e2e
`, port, token))
	apiserver.await(t, func() bool { return c.kubectl("get", "--raw=/readyz").Run() == nil })
	return c
}

func newSigningKey(t *testing.T) string {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(t, err)
	der, err := x509.MarshalECPrivateKey(key)
	require.NoError(t, err)
	return string(pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: der}))
}

func (c *cluster) kubectl(args ...string) *exec.Cmd {
	cmd := exec.Command(c.kubectlPath, args...)
	cmd.Env = []string{"KUBECONFIG=" + c.kubeconfig, "HOME=" + c.discoveryHome}
	return cmd
}

func (c *cluster) create(manifest string) *exec.Cmd {
	cmd := c.kubectl("create", "--validate=false", "--filename=-")
	cmd.Stdin = strings.NewReader(manifest)
	return cmd
}
