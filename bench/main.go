// Command bench measures the figures in docs/performance.md, and checks that every program did its
// job. It reads /proc, so it runs on Linux only.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

var (
	megabytes = flag.Int("mb", 150, "size of the corpus")
	runs      = flag.Int("runs", 5, "runs of each program, of which the median is shown")
	only      = flag.String("only", "klog,vlagent,raw,regex,processor,report,idle", "what to measure")
	collector = flag.String("collector", "bin/otelcol-klog", "the collector to run")
)

func main() {
	flag.Parse()
	log.SetFlags(0)
	dir, err := os.MkdirTemp("", "klogscope-bench")
	if err == nil {
		err = errors.Join(measureAll(dir), os.RemoveAll(dir))
	}
	if err != nil {
		log.Fatal(err)
	}
}

func wanted(name string) bool { return slices.Contains(strings.Split(*only, ","), name) }

// cost is what one run used.
type cost struct {
	cpu, wall time.Duration
	peakMiB   int64
}

func measureAll(dir string) error {
	shipped, err := writeCorpus(filepath.Join(dir, "ship"), *megabytes)
	if err != nil {
		return err
	}
	fmt.Printf("Shipping %s\n", shipped)
	costs := map[string][]cost{}
	names := slices.DeleteFunc([]string{"klog", "vlagent", "raw", "regex", "processor"}, func(name string) bool { return !wanted(name) })
	for range *runs {
		for _, name := range names { // in turn, so that a noisy minute hits all alike
			used, err := ship(name, shipped)
			if err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
			costs[name] = append(costs[name], used)
		}
	}
	for _, name := range names {
		show(name, shipped.bytes, costs[name])
	}
	if raw, regex, processor := costs["raw"], costs["regex"], costs["processor"]; raw != nil && regex != nil && processor != nil {
		over := func(costs []cost) float64 { return (costs[*runs/2].cpu - raw[*runs/2].cpu).Seconds() }
		fmt.Printf("  Over raw, the processor adds %.2f CPU-seconds and the operators %.2f.\n", over(processor), over(regex))
	}
	if wanted("report") {
		if err := measureReport(filepath.Join(dir, "report")); err != nil {
			return err
		}
	}
	if wanted("idle") {
		return measureIdle(filepath.Join(dir, "idle"))
	}
	return nil
}

// show also sorts costs, by CPU.
func show(name string, bytes int64, costs []cost) {
	slices.SortFunc(costs, func(a, b cost) int { return int(a.cpu - b.cpu) })
	speed := func(c cost) float64 { return float64(bytes) / 1e6 / c.cpu.Seconds() }
	peak := slices.MaxFunc(costs, func(a, b cost) int { return int(a.peakMiB - b.peakMiB) }).peakMiB
	fmt.Printf("  %-9s %6.1f MB per CPU-second (%.1f to %.1f)  %4d MiB\n", name, speed(costs[len(costs)/2]), speed(costs[len(costs)-1]), speed(costs[0]), peak)
}
