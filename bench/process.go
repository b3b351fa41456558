package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// procField returns a number from one of a process's files under /proc.
func procField(cmd *exec.Cmd, file, name string) int64 {
	content, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", cmd.Process.Pid, file)) // a process that is gone gives 0
	_, rest, _ := strings.Cut(string(content), name+":")
	var n int64
	_, _ = fmt.Sscan(rest, &n)
	return n
}

// cpuSoFar adds up the scheduler's nanoseconds for all threads, which is finer than /proc's clock ticks.
func cpuSoFar(cmd *exec.Cmd) time.Duration {
	tasks := fmt.Sprintf("/proc/%d/task", cmd.Process.Pid)
	threads, _ := os.ReadDir(tasks)
	var total int64
	for _, thread := range threads {
		content, _ := os.ReadFile(tasks + "/" + thread.Name() + "/schedstat")
		running, _, _ := strings.Cut(string(content), " ")
		nanoseconds, _ := strconv.ParseInt(running, 10, 64)
		total += nanoseconds
	}
	return time.Duration(total)
}

// awaitIdle returns once the process has read size bytes, and then done next to nothing for a while.
func awaitIdle(cmd *exec.Cmd, size int64) error {
	const step, nearlyNothing = 1500 * time.Millisecond, 40 * time.Millisecond
	for deadline := time.Now().Add(10 * time.Minute); time.Now().Before(deadline) && procField(cmd, "status", "VmHWM") > 0; {
		before := cpuSoFar(cmd)
		if time.Sleep(step); procField(cmd, "io", "rchar") >= size && cpuSoFar(cmd)-before < nearlyNothing {
			return nil
		}
	}
	return errors.New("it exited, or never finished reading")
}

func stop(cmd *exec.Cmd) (cost, error) {
	peak := procField(cmd, "status", "VmHWM")
	err := errors.Join(cmd.Process.Signal(syscall.SIGTERM), cmd.Wait())
	return cost{cpu: cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime(), peakMiB: peak >> 10}, err
}
