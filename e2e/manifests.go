package e2e

import (
	"errors"
	"io"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"
)

// object holds the fields of ConfigMaps and workloads that the tests read.
type object struct {
	Kind     string
	Metadata struct{ Name, Namespace string }
	Data     map[string]string
	Spec     struct{ Template struct{ Spec podSpec } }
}

type reference struct{ Name string }

type podSpec struct {
	Containers []container
	Volumes    []struct {
		Name      string
		ConfigMap reference `yaml:"configMap"`
	}
}

type container struct {
	Args    []string
	EnvFrom []struct {
		ConfigMapRef reference `yaml:"configMapRef"`
	} `yaml:"envFrom"`
	Env []struct {
		Name, Value string
		ValueFrom   struct {
			FieldRef struct {
				FieldPath string `yaml:"fieldPath"`
			} `yaml:"fieldRef"`
		} `yaml:"valueFrom"`
	}
	Ports []struct {
		Name          string
		ContainerPort string `yaml:"containerPort"`
	}
	VolumeMounts []struct {
		Name      string
		MountPath string `yaml:"mountPath"`
	} `yaml:"volumeMounts"`
	ReadinessProbe probe `yaml:"readinessProbe"`
	LivenessProbe  probe `yaml:"livenessProbe"`
}

type probe struct {
	HTTPGet struct{ Port, Path string } `yaml:"httpGet"`
}

type manifests []object

// kustomize builds a directory under deploy/.
func kustomize(t *testing.T, dir string) manifests {
	t.Helper()
	kustomizeLock.Lock()
	defer kustomizeLock.Unlock()
	resources, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(filesys.MakeFsOnDisk(), inCheckout(t, "deploy/"+dir))
	require.NoError(t, err)
	text, err := resources.AsYaml()
	require.NoError(t, err)
	return decodeManifests(t, string(text))
}

// kustomizeLock guards the schema that Kustomize keeps in globals.
var kustomizeLock sync.Mutex

func decodeManifests(t *testing.T, text string) manifests {
	t.Helper()
	var all manifests
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var next object
		err := decoder.Decode(&next)
		if errors.Is(err, io.EOF) {
			return all
		}
		require.NoError(t, err)
		all = append(all, next)
	}
}

// find returns the first object of a kind whose name has the prefix.
func (m manifests) find(t *testing.T, kind, prefix string) object {
	t.Helper()
	for _, o := range m {
		if o.Kind == kind && strings.HasPrefix(o.Metadata.Name, prefix) {
			return o
		}
	}
	t.Fatalf("there is no %s %s", kind, prefix)
	return object{}
}
