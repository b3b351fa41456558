package stack

import (
	"cmp"
	"strconv"
	"strings"
)

// Packages that run, recover from or log a fault without being its cause.
var machinery = []string{
	"runtime.", "runtime/", "internal/", "sync.", "sync/atomic.", "syscall.", "time.Sleep", "os/signal.", "reflect.",
	"testing.", "log.", "k8s.io/klog", "github.com/golang/glog.", "go.uber.org/zap", "github.com/sirupsen/logrus.",
	"k8s.io/apimachinery/pkg/util/runtime.", "github.com/onsi/ginkgo", "github.com/onsi/gomega", "github.com/stretchr/testify",
}

// Packages whose goroutines wait for work all their lives, however healthy the program.
var background = []string{
	"k8s.io/client-go/", "k8s.io/apimachinery/", "k8s.io/apiserver/pkg/storage/cacher.", "net.", "net/http.", "bufio.", "io.",
	"crypto/tls.", "os.", "os/exec.", "context.", "golang.org/x/net/", "google.golang.org/grpc", "go.opencensus.io/",
	"go.opentelemetry.io/", "go.etcd.io/etcd/client/", "github.com/fsnotify/", "database/sql.",
}

// String returns the function with its package's last element, and where it is.
func (f Frame) String() string {
	location := f.File[strings.LastIndexByte(f.File, '/')+1:] + ":" + strconv.Itoa(f.Line)
	switch {
	case f.Function == "":
		return location
	case f.File == "":
		return f.ShortName()
	}
	return f.ShortName() + " (" + location + ")"
}

// ShortName returns the function without the directories of its package.
func (f Frame) ShortName() string {
	path, _, _ := strings.Cut(f.Function, "[")
	return cmp.Or(f.Function[strings.LastIndexByte(path, '/')+1:], f.Function)
}

func (f Frame) in(packages []string) bool {
	name := f.Function
	if _, vendored, ok := strings.Cut(name, "/vendor/"); ok {
		name = vendored
	}
	for _, prefix := range packages {
		if strings.HasPrefix(name, prefix) {
			return true
		}
	}
	return false
}

func (f Frame) isPanic() bool {
	return f.Function == "panic" || f.Function == "runtime.gopanic" || f.Function == "" && strings.HasSuffix(f.File, "runtime/panic.go")
}

func (f Frame) isMachinery() bool {
	if f.Function == "" {
		return strings.Contains(f.File, "/src/runtime/") || strings.Contains(f.File, "/util/runtime/")
	}
	return f.isPanic() || f.in(machinery)
}

// Culprit returns the frame to blame: the first past the runtime, and past the deferred functions
// that recovered from a panic and raised it again.
func (g *Goroutine) Culprit() Frame {
	frames := g.Frames
	for i, frame := range g.Frames {
		if frame.isPanic() && i+1 < len(g.Frames) {
			frames = g.Frames[i+1:]
		}
	}
	for _, frame := range frames {
		if !frame.isMachinery() {
			return frame
		}
	}
	if len(frames) > 0 {
		return frames[0]
	}
	return g.CreatedBy
}

// Suspicion ranks goroutines by how likely each is to be the one that hangs. One that belongs to the
// runtime, a test framework or a library's idle loop scores 0.
func (g *Goroutine) Suspicion() int {
	culprit := g.Culprit()
	if culprit.isMachinery() || len(g.Frames) == 0 {
		return 0
	}
	inTest, inRunner, waitsForTests := false, false, false
	for _, frame := range g.Frames {
		inTest = inTest || strings.HasSuffix(frame.File, "_test.go")
		inRunner = inRunner || frame.Function == "testing.tRunner" || strings.Contains(frame.Function, "(*Suite).runNode.")
		// A parent waits in these while the test that hangs runs in another goroutine.
		waitsForTests = waitsForTests || frame.Function == "testing.(*T).Run" || frame.Function == "testing.(*T).Parallel" ||
			strings.HasPrefix(frame.Function, "testing.tRunner.func") || strings.HasSuffix(frame.Function, "(*Suite).runNode")
	}
	if waitsForTests || !inTest && !inRunner && culprit.in(background) && !g.blocked() {
		return 0
	}
	score := 1
	for _, sign := range [...]struct {
		holds  bool
		weight int
	}{{inRunner, 16}, {inTest, 8}, {g.blocked(), 4}, {g.WaitMinutes > 0, 2}, {g.ID == 1, 1}} {
		if sign.holds {
			score += sign.weight
		}
	}
	return score
}

// blocked reports whether the goroutine waits for something that should never take long.
func (g *Goroutine) blocked() bool {
	return strings.HasPrefix(g.State, "chan send") || strings.Contains(g.State, "Mutex") || strings.Contains(g.State, "(nil chan)") ||
		strings.Contains(g.State, "(leaked)") || g.State == "select (no cases)" || g.State == "semacquire"
}

// Hung reports whether the dump tells of a program that stopped making progress. Its first
// goroutine is then only the one that raised the alarm.
func (d *Dump) Hung() bool {
	return d.Type == TypeTestTimeout || strings.HasSuffix(d.Message, "deadlock!")
}

// Blamed returns the goroutine that explains the dump, or nil if it has no stacks.
func (d *Dump) Blamed() *Goroutine {
	var blamed *Goroutine
	best := -1
	for i := range d.Goroutines {
		g := &d.Goroutines[i]
		score := 0
		switch {
		case len(g.Frames) == 0:
			continue
		case d.Hung():
			score = g.Suspicion()
		case g.Count == 0 && g.State == "runtime stack" || g.Count == 1 && g.ID == 0:
			score = -1 // the system stack on which the runtime noticed the fault
		}
		if blamed == nil || score > best {
			blamed, best = g, score
		}
	}
	return blamed
}
