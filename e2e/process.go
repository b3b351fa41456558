package e2e

import (
	"bytes"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// patience is generous because only a failing test waits it out.
const patience = 90 * time.Second

// process is a server that is killed at the end of its test.
type process struct {
	cmd    *exec.Cmd
	log    string // the file that holds its output
	exited chan struct{}
}

func start(t *testing.T, env []string, program string, args ...string) *process {
	t.Helper()
	return startLoggingTo(t, filepath.Join(t.TempDir(), "output"), env, program, args...)
}

func startLoggingTo(t *testing.T, log string, env []string, program string, args ...string) *process {
	t.Helper()
	output, err := os.Create(log)
	require.NoError(t, err)
	defer output.Close()
	p := &process{cmd: exec.Command(program, args...), log: log, exited: make(chan struct{})}
	// Nothing is inherited, so the developer's proxy and OTEL_* settings cannot send data elsewhere.
	p.cmd.Env = append([]string{}, env...)
	p.cmd.Dir, p.cmd.Stdout, p.cmd.Stderr = t.TempDir(), output, output
	require.NoError(t, p.cmd.Start())
	go func() {
		_ = p.cmd.Wait() // stop reads the status
		close(p.exited)
	}()
	t.Cleanup(func() {
		p.kill()
		if t.Failed() {
			text := readFile(t, log)
			t.Logf("the output of %s ends:\n%s", filepath.Base(program), text[max(0, len(text)-3000):])
		}
	})
	return p
}

func (p *process) kill() {
	_ = p.cmd.Process.Kill() // it may have exited
	<-p.exited
}

// stop asks the process to shut down, as a kubelet does, and requires a clean exit.
func (p *process) stop(t *testing.T) {
	t.Helper()
	require.NoError(t, p.cmd.Process.Signal(syscall.SIGTERM))
	select {
	case <-p.exited:
		require.Zero(t, p.cmd.ProcessState.ExitCode())
	case <-time.After(patience):
		t.Fatal("the process ignored SIGTERM")
	}
}

// await polls ready, and fails at once if the process exits first.
func (p *process) await(t *testing.T, ready func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !ready(); {
		select {
		case <-p.exited:
			t.Fatalf("%s exited early: %s", p.cmd.Path, p.cmd.ProcessState)
		case <-time.After(100 * time.Millisecond):
			require.True(t, time.Now().Before(deadline), "%s did not become ready", p.cmd.Path)
		}
	}
}

// run returns the standard output of a command that must succeed.
func run(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	require.NoError(t, err, "%s\n%s%s", cmd, stdout, &stderr)
	return string(stdout)
}

func eventually(t *testing.T, check func(c *assert.CollectT)) {
	t.Helper()
	require.EventuallyWithT(t, check, patience, 200*time.Millisecond)
}

var portsTried atomic.Int32

// freePort picks from below the ephemeral range, where no outgoing connection can take the port
// before its server does.
func freePort(t *testing.T) string {
	t.Helper()
	const first, count = 22000, 8000
	for range count {
		port := strconv.Itoa(first + (os.Getpid()*200+int(portsTried.Add(1)))%count)
		if listener, err := net.Listen("tcp", "127.0.0.1:"+port); err == nil {
			require.NoError(t, listener.Close())
			return port
		}
	}
	t.Fatal("no port is free")
	return ""
}

func freeAddress(t *testing.T) string {
	t.Helper()
	return "127.0.0.1:" + freePort(t)
}

// programIn finds a program in the directory that an environment variable names.
func programIn(t *testing.T, variable, name string) string {
	t.Helper()
	require.NotEmpty(t, os.Getenv(variable), "%s is not set: run these tests through make", variable)
	return filepath.Join(os.Getenv(variable), name)
}

// startCollector runs one of the example configurations, and returns once its pipelines have started.
func startCollector(t *testing.T, program, config string, env ...string) *process {
	t.Helper()
	p := start(t, env, program, "--config="+config, "--set=service.telemetry.metrics.level=none")
	p.await(t, func() bool { return strings.Contains(readFile(t, p.log), "Everything is ready") })
	return p
}
