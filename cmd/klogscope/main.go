// Command klogscope reads saved Kubernetes and Go logs: it prints their records, says what went
// wrong, or sends them to an OTLP backend.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/klogscope/klogscope/internal/heap"
	"github.com/klogscope/klogscope/internal/record"
	"github.com/klogscope/klogscope/internal/version"
)

// Exit statuses.
const (
	exitFailure  = 1 // bad usage, unreadable input, or data not delivered
	exitFindings = 2 // --fail-on was met
)

// errFindings ends the program with exitFindings. The report has said why.
var errFindings = errors.New("findings at or above --fail-on")

func main() {
	heap.SetFloor()
	os.Exit(run(context.Background(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root := &cobra.Command{
		Use:           "klogscope",
		Short:         "Read Kubernetes and Go logs, and say what went wrong",
		Version:       version.String(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.AddCommand(newReportCommand(), newParseCommand(), newSendCommand(), newRulesCommand(), &cobra.Command{
		Use: "version", Short: "Print the version", Args: cobra.NoArgs,
		Run: func(cmd *cobra.Command, _ []string) { cmd.Println("klogscope version", version.String()) },
	})
	root.SetArgs(args)
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	err := root.ExecuteContext(ctx)
	switch {
	case err == nil:
		return 0
	case errors.Is(err, errFindings):
		return exitFindings
	}
	for line := range strings.Lines(err.Error()) {
		if line = strings.TrimSpace(line); line != "" {
			say(root, "%s", line)
		}
	}
	return exitFailure
}

// say writes one line to standard error. File names and servers' answers are as untrusted as log text.
func say(cmd *cobra.Command, format string, args ...any) {
	cmd.PrintErrln("klogscope:", record.Printable(fmt.Sprintf(format, args...)))
}
