package e2e

import (
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"
)

func TestExampleConfigsValidate(t *testing.T) {
	t.Parallel()
	for _, config := range glob(t, inCheckout(t, "deploy/examples/*.yaml")) {
		t.Run(filepath.Base(config), func(t *testing.T) { validate(t, collectorProgram(t), config) })
	}
}

func validate(t *testing.T, collector, config string) {
	t.Helper()
	cmd := exec.Command(collector, "validate", "--config="+config)
	cmd.Env = []string{"LOG_FILES=*.log", "OTLP_URL=http://127.0.0.1:1"}
	run(t, cmd)
}

func TestEveryKustomizationStartsItsAgent(t *testing.T) {
	t.Parallel()
	for _, dir := range kustomizations(t) {
		t.Run(dir, func(t *testing.T) {
			agent := newPod(t, kustomize(t, dir), "DaemonSet")
			agent.sendTo(t, startSink(t).endpoints())
			agent.start(t)
			agent.stop(t)
		})
	}
}

// kustomizations returns directories relative to deploy/.
func kustomizations(t *testing.T) []string {
	dirs := []string{"base"}
	for _, file := range glob(t, inCheckout(t, "deploy/examples/*/kustomization.yaml")) {
		dirs = append(dirs, "examples/"+filepath.Base(filepath.Dir(file)))
	}
	return dirs
}

func TestHelmValuesHoldTheBasesConfig(t *testing.T) {
	t.Parallel()
	var values struct {
		AlternateConfig yaml.Node `yaml:"alternateConfig"`
	}
	require.NoError(t, yaml.Unmarshal([]byte(readFile(t, inCheckout(t, "deploy/helm/values.yaml"))), &values))
	config, err := yaml.Marshal(&values.AlternateConfig)
	require.NoError(t, err)
	assert.YAMLEq(t, readFile(t, inCheckout(t, "deploy/base/collector.yaml")), string(config))
}
