package e2e

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// pod does a kubelet's work for the collector container of a workload. Its arguments, environment,
// configuration and probes are the manifest's, with mount paths moved under root and ports to free ones.
type pod struct {
	*process
	root      string
	container container
	args      []string
	env       map[string]string
	ports     map[string]string // by name and by the manifest's number
}

func newPod(t *testing.T, all manifests, kind string) *pod {
	t.Helper()
	workload := all.find(t, kind, "klogscope")
	spec := workload.Spec.Template.Spec
	p := &pod{root: t.TempDir(), container: spec.Containers[0], env: map[string]string{}, ports: map[string]string{}}
	relocate := p.relocation(t)
	for _, arg := range p.container.Args {
		p.args = append(p.args, relocate.Replace(arg))
	}
	configMaps := map[string]string{}
	for _, volume := range spec.Volumes {
		configMaps[volume.Name] = volume.ConfigMap.Name
	}
	for _, mount := range p.container.VolumeMounts {
		dir := filepath.Join(p.root, mount.MountPath)
		require.NoError(t, os.MkdirAll(dir, 0o750))
		if name := configMaps[mount.Name]; name != "" {
			for file, text := range all.find(t, "ConfigMap", name).Data {
				appendFile(t, filepath.Join(dir, file), relocate.Replace(text))
			}
		}
	}
	for _, source := range p.container.EnvFrom {
		maps.Copy(p.env, all.find(t, "ConfigMap", source.ConfigMapRef.Name).Data)
	}
	fields := map[string]string{"spec.nodeName": nodeName, "metadata.namespace": workload.Metadata.Namespace, "status.podIP": "127.0.0.1"}
	for _, variable := range p.container.Env {
		p.env[variable.Name] = cmp.Or(variable.Value, fields[variable.ValueFrom.FieldRef.FieldPath])
	}
	return p
}

func (p *pod) relocation(t *testing.T) *strings.Replacer {
	var pairs []string
	for _, mount := range p.container.VolumeMounts {
		pairs = append(pairs, mount.MountPath, filepath.Join(p.root, mount.MountPath))
	}
	for _, port := range p.container.Ports {
		free := freePort(t)
		p.ports[port.Name], p.ports[port.ContainerPort] = free, free
		pairs = append(pairs, port.ContainerPort, free)
	}
	return strings.NewReplacer(pairs...)
}

// sendTo replaces the endpoints that the manifest sets.
func (p *pod) sendTo(t *testing.T, endpoints map[string]string) {
	t.Helper()
	for name, url := range endpoints {
		require.Contains(t, p.env, name)
		p.env[name] = url
	}
}

// start runs the container with any further settings, and waits for its probes to pass.
func (p *pod) start(t *testing.T, settings ...string) {
	t.Helper()
	var env []string
	for name, value := range p.env {
		if strings.HasSuffix(name, "_ENDPOINT") {
			require.True(t, strings.HasPrefix(value, "http://127.0.0.1:"), "%s would leave this machine", value)
		}
		env = append(env, name+"="+value)
	}
	args := slices.Clone(p.args)
	for _, setting := range settings {
		args = append(args, "--set="+setting)
	}
	p.process = start(t, env, collectorProgram(t), args...)
	p.await(t, func() bool { return p.passes(p.container.ReadinessProbe) && p.passes(p.container.LivenessProbe) })
}

func (p *pod) address(port string) string { return "127.0.0.1:" + p.ports[port] }

func (p *pod) passes(check probe) bool {
	return answers("http://" + p.address(check.HTTPGet.Port) + check.HTTPGet.Path)
}
