package main

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// fakeCluster answers the few API calls with which vlagent learns of the pods, and swallows what it sends.
func fakeCluster() http.Handler {
	var pods []string
	for n := range sources {
		pods = append(pods, fmt.Sprintf(`{"metadata":{"namespace":"bench","name":%q},"spec":{"nodeName":"n","containers":[{"name":"main"}]},`+
			`"status":{"containerStatuses":[{"name":"main","containerID":"containerd://%s"}]}}`, podName(n), containerID(n)))
	}
	const node = `{"metadata":{"name":"n"}}`
	answers := map[string]string{
		"nodes/n": node, "nodes": `{"items":[` + node + `]}`, "pods": `{"items":[` + strings.Join(pods, ",") + `]}`,
		"namespaces": `{"items":[{"metadata":{"name":"bench"}}]}`,
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		if r.URL.Query().Has("watch") {
			<-r.Context().Done()
		}
		fmt.Fprintln(w, answers[strings.TrimPrefix(r.URL.Path, "/api/v1/")])
	})
}

func shipWithVlagent(c *corpus) (cost, error) {
	cluster := httptest.NewServer(fakeCluster())
	defer cluster.Close()
	spare := httptest.NewServer(nil)
	address := spare.Listener.Addr().String()
	spare.Close()
	state, err := os.MkdirTemp(c.dir, "vlagent")
	if err != nil {
		return cost{}, err
	}
	kubeconfig := filepath.Join(state, "kubeconfig")
	content := fmt.Sprintf("current-context: x\ncontexts: [{name: x, context: {cluster: x, user: x}}]\nusers: [{name: x}]\n"+
		"clusters: [{name: x, cluster: {server: %q}}]\n", cluster.URL)
	cmd := exec.Command(".tools/vlagent", "-loggerLevel=ERROR", "-httpListenAddr="+address, "-tmpDataPath="+state, "-kubernetesCollector",
		"-kubernetesCollector.logsPath="+filepath.Join(c.dir, "containers"), "-remoteWrite.url="+cluster.URL+"/insert/native")
	cmd.Env, cmd.Stderr = []string{"KUBECONFIG=" + kubeconfig}, os.Stderr
	if err := os.WriteFile(kubeconfig, []byte(content), 0o600); err != nil {
		return cost{}, err
	}
	if err := cmd.Start(); err != nil {
		return cost{}, err
	}
	err = awaitIdle(cmd, c.bytes)
	if sent, countErr := rowsSent(address); countErr != nil || sent != c.lines {
		err = errors.Join(err, countErr, fmt.Errorf("it sent %d of %d lines", sent, c.lines))
	}
	used, stopErr := stop(cmd)
	return used, errors.Join(err, stopErr)
}

// rowsSent asks vlagent itself, since its protocol is its own.
func rowsSent(address string) (int64, error) {
	response, err := http.Get("http://" + address + "/metrics")
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	page, err := io.ReadAll(response.Body)
	if err != nil {
		return 0, err
	}
	var rows float64
	_, value, _ := strings.Cut(string(page), "\nvlagent_remotewrite_block_size_rows_sum ")
	_, err = fmt.Sscan(value, &rows)
	return int64(rows), err
}
