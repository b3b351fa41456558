package main

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/klogscope/klogscope/internal/diagnose"
	"github.com/klogscope/klogscope/internal/record"
)

func measureReport(dir string) error {
	const gigabyte = 1000
	c, err := writeCorpus(dir, gigabyte)
	if err != nil {
		return err
	}
	var costs []cost
	for range *runs {
		used, err := runReport(c)
		if err != nil {
			return fmt.Errorf("klogscope report: %w", err)
		}
		costs = append(costs, used)
	}
	fmt.Printf("Reporting on %s\n", c)
	show("report", c.bytes, costs)
	median := costs[len(costs)/2]
	fmt.Printf("  %.1f s on the clock, using %.1f cores\n", median.wall.Seconds(), median.cpu.Seconds()/median.wall.Seconds())
	return nil
}

func runReport(c *corpus) (cost, error) {
	var output strings.Builder
	cmd := exec.Command("bin/klogscope", "report", "--format", "json", filepath.Join(c.dir, "pods"))
	cmd.Stdout = &output
	began := time.Now()
	if err := cmd.Start(); err != nil {
		return cost{}, err
	}
	// The peak in a child's resource usage would include this process's own, from before the exec.
	var peak int64
	for now := int64(1); now > 0; time.Sleep(20 * time.Millisecond) {
		now = procField(cmd, "status", "VmHWM")
		peak = max(peak, now)
	}
	if err := cmd.Wait(); err != nil {
		return cost{}, err
	}
	used := cost{cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime(), time.Since(began), peak >> 10}
	var report diagnose.Report
	if err := json.Unmarshal([]byte(output.String()), &report); err != nil {
		return used, err
	}
	var failures int64
	for _, f := range report.Findings {
		if f.Kind == record.EventWebhookFailure {
			failures += f.Count
		}
	}
	if report.Records != c.records || failures != c.webhook {
		return used, fmt.Errorf("it found %d of %d records and %d of %d webhook failures", report.Records, c.records, failures, c.webhook)
	}
	return used, nil
}
