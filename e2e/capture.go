package e2e

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

const (
	// incidentCapture has failing webhooks, etcd stalls and lost leases, logged at -v=2.
	incidentCapture = "v1.34.3/text-v2"
	// dumpCapture ends the apiserver's log with a goroutine dump of several megabytes.
	dumpCapture = "v1.29.4/text"

	nodeName = "cp-a"
)

var controlPlane = []string{"etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler"}

// capture is the logs of a real control plane, with facts about the run that did not come from those logs.
type capture struct {
	dir     string
	Journal struct {
		Ready []struct{ Time time.Time }
		Exit  []struct {
			Component string
			Code      int
		}
		Request []request
	}
	Metrics struct {
		FailedOpen []sample `json:"apiserver_admission_webhook_fail_open_count"`
		Rejected   []sample `json:"apiserver_admission_webhook_rejection_count"`
	}
}

// request is a call to the apiserver as its client saw it.
type request struct {
	Purpose, Path string
	Code          int
	Seconds       float64
	AuditID       string `json:"audit_id"`
}

type sample struct {
	Labels map[string]string
	Value  float64
}

func openCapture(t *testing.T, name string) *capture {
	t.Helper()
	c := &capture{dir: inCheckout(t, "testdata/captures/"+name)}
	require.NoError(t, json.Unmarshal([]byte(readFile(t, filepath.Join(c.dir, "truth.json"))), c))
	return c
}

func (c *capture) began() time.Time { return c.Journal.Ready[0].Time }
func (c *capture) year() string     { return strconv.Itoa(c.began().Year()) }

func (c *capture) path(t *testing.T, component string) string {
	t.Helper()
	return glob(t, filepath.Join(c.dir, component+".log*"))[0]
}

// webhookFailures returns the apiserver's own count for each webhook.
func (c *capture) webhookFailures() map[string]float64 {
	counts := map[string]float64{}
	for _, s := range c.Metrics.FailedOpen {
		counts[s.Labels["name"]] += s.Value
	}
	for _, s := range c.Metrics.Rejected {
		if s.Labels["error_type"] == "calling_webhook_error" {
			counts[s.Labels["name"]] += s.Value
		}
	}
	return counts
}

// logLine is a line with the time at which a runtime or a shipper would have read it.
type logLine struct {
	time time.Time
	text string
}

// lines dates each line by the last klog header, so that no test depends on today's date.
func (c *capture) lines(t *testing.T, component string) []logLine {
	t.Helper()
	const header = "0102 15:04:05.000000"
	var lines []logLine
	at := c.began()
	for text := range strings.Lines(readFile(t, c.path(t, component))) {
		if len(text) > len(header) {
			if printed, err := time.Parse("2006"+header, c.year()+text[1:1+len(header)]); err == nil {
				at = printed
			}
		}
		lines = append(lines, logLine{at, strings.TrimSuffix(text, "\n")})
	}
	return lines
}

// writePodLogs lays the control plane's logs out under root as a kubelet does.
func (c *capture) writePodLogs(t *testing.T, root string, components ...string) {
	t.Helper()
	for _, component := range components {
		appendFile(t, staticPodLog(root, component), criText(c.lines(t, component)))
	}
}

func staticPodLog(root, component string) string {
	return podLog(root, "kube-system", component+"-"+nodeName, component)
}

func podLog(root, namespace, pod, container string) string {
	const uid = "0123456789abcdef0123456789abcdef"
	return filepath.Join(root, "var/log/pods", namespace+"_"+pod+"_"+uid, container, "0.log")
}

func allPodLogs(root string) string { return filepath.Join(root, "var/log/pods/*/*/*.log") }

// criText wraps lines as a container runtime does. It splits them sooner than containerd's 16 KiB,
// so that every capture has partial lines.
func criText(lines []logLine) string {
	const fragment = 512
	var out strings.Builder
	for _, line := range lines {
		stamp, text := line.time.UTC().Format(time.RFC3339Nano), line.text
		for ; len(text) > fragment; text = text[fragment:] {
			fmt.Fprintf(&out, "%s stderr P %s\n", stamp, text[:fragment])
		}
		fmt.Fprintf(&out, "%s stderr F %s\n", stamp, text)
	}
	return out.String()
}

// klogLine returns a warning as klog would print it at the given time.
func klogLine(at time.Time, source, message string) logLine {
	return logLine{at, fmt.Sprintf("W%s       1 %s] %s", at.UTC().Format("0102 15:04:05.000000"), source, message)}
}
