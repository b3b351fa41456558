// Command crasher fails in the way that its argument names, so that tests can read what the Go runtime prints.
package main

import (
	"os"
	"runtime"
	"runtime/pprof"
	"sync"
	"syscall"
	"time"

	"k8s.io/klog/v2"
)

type box[T any] struct{ items map[string]T }

//go:noinline
func (b *box[T]) put(item T) { b.items["key"] = item }

//go:noinline
func recurse(depth int) {
	if depth == 0 {
		panic("deep\nand long")
	}
	recurse(depth - 1)
}

//go:noinline
func repanic() {
	defer func() { panic(recover()) }()
	new(box[int]).put(1)
}

//go:noinline
func lockTwice() {
	var mu sync.Mutex
	mu.Lock()
	mu.Lock()
}

func idle(started *sync.WaitGroup) {
	started.Done()
	<-make(chan int)
}

func main() {
	var started sync.WaitGroup
	for range 3 {
		started.Add(1)
		go idle(&started)
	}
	started.Wait()
	switch os.Args[1] {
	case "panic":
		new(box[string]).put("")
	case "repanic":
		repanic()
	case "deep":
		recurse(300)
	case "deadlock":
		lockTwice()
	case "quit":
		_ = syscall.Kill(os.Getpid(), syscall.SIGQUIT)
		time.Sleep(time.Minute)
	case "fatal":
		klog.LogToStderr(false)
		klog.SetOutput(os.Stdout)
		klog.Fatal("giving up")
	case "debug1":
		runtime.Gosched()
		_ = pprof.Lookup("goroutine").WriteTo(os.Stderr, 1)
	case "debug2":
		_ = pprof.Lookup("goroutine").WriteTo(os.Stderr, 2)
	}
}
