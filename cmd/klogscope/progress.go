package main

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/klogscope/klogscope/internal/ticker"
)

// showProgress tells on standard error how much has been read, until the function that it returns is
// called. A terminal gets one line that is rewritten; anything else gets a new line now and then.
func (in *input) showProgress(cmd *cobra.Command) (stop func()) {
	const megabyte = 1e6
	var total int64
	for _, log := range in.logs {
		for _, name := range log.Files {
			if info, err := os.Stat(name); err == nil {
				total += info.Size()
			}
		}
	}
	stderr, _ := cmd.ErrOrStderr().(*os.File)
	interval, end, width := 2*time.Second, "\n", 0
	if isTerminal(stderr) {
		interval, end = time.Second/2, "\r"
	}
	var ticks ticker.Ticker
	ticks.Start(interval, func(context.Context) {
		read := in.reader.Bytes.Load()
		line := fmt.Sprintf("klogscope: read %.0f MB", float64(read)/megabyte)
		if total >= read && total > 0 {
			line += fmt.Sprintf(" of %.0f (%d%%)", float64(total)/megabyte, 100*read/total)
		}
		in.mu.Lock()
		defer in.mu.Unlock()
		if read >= megabyte {
			width = max(width, len(line))
			cmd.PrintErr(line + end)
		}
	})
	return func() {
		if ticks.Stop(); width > 0 && end == "\r" {
			cmd.PrintErrf("%*s\r", width, "")
		}
	}
}
