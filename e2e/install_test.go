package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// The test installs the last commit, not the working tree.
func TestGoInstallFromAGitURL(t *testing.T) {
	const module, version = "github.com/klogscope/klogscope", "v0.0.1-install"
	dir := t.TempDir()
	repository := filepath.Join(dir, "klogscope.git")
	run(t, exec.Command("git", "clone", "--bare", inCheckout(t, "."), repository))
	run(t, exec.Command("git", "-C", repository, "update-ref", "refs/tags/"+version, "HEAD"))

	// A module cache of its own keeps the made-up version out of the developer's, which serves as its first proxy.
	settings := strings.Fields(run(t, exec.Command("go", "env", "GOMODCACHE", "GOPROXY")))
	install := exec.Command("go", "install", "-trimpath", "-modcacherw", module+"/cmd/klogscope@"+version)
	install.Dir = dir
	install.Env = append(os.Environ(),
		"GOBIN="+dir, "GOMODCACHE="+filepath.Join(dir, "modules"), "GOPROXY=file://"+settings[0]+"/cache/download,"+settings[1],
		"CGO_ENABLED=0", "GOPRIVATE="+module, "GONOPROXY="+module, "GIT_ALLOW_PROTOCOL=file",
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url.file://"+repository+".insteadOf", "GIT_CONFIG_VALUE_0=https://"+module)
	run(t, install)

	installed := filepath.Join(dir, "klogscope")
	assert.Contains(t, run(t, exec.Command(installed, "version")), version)
	report := run(t, exec.Command(installed, "report", "--format", "json", openCapture(t, incidentCapture).path(t, "kube-apiserver")))
	assert.Contains(t, report, `"webhook.failure"`)
}
