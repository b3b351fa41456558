package main

import (
	"errors"
	"os"
	"strings"
	"sync"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"
	"golang.org/x/term"

	"github.com/klogscope/klogscope/internal/settings"
	"github.com/klogscope/klogscope/internal/source"
)

const inputArgs = "[FILE|DIR|-]..."

// input is what the commands that read logs have in common.
type input struct {
	parsing  settings.Parsing
	noRepair bool
	reader   source.Reader
	logs     []source.Log

	mu       sync.Mutex
	problems []error // with the input; they do not keep the rest from being read
}

func (in *input) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.IntVar(&in.parsing.Year, "year", 0, "year of the first record, where the log has none (default: inferred)")
	flags.StringVar(&in.parsing.Timezone, "timezone", "", "zone of times that have none, such as Europe/Berlin or +02:00 (default: inferred, else UTC)")
	flags.StringArrayVar(&in.parsing.RuleFiles, "rules", nil, "YAML `file` that adds or disables rules; may be repeated")
	flags.BoolVar(&in.noRepair, "no-repair", false, "do not undo the damage of copying and pasting")
	flags.StringVar(&in.reader.Service, "service", "", "service.name of the records (default: from the file's path)")
}

var flagNames = strings.NewReplacer("'year'", "--year", "'timezone'", "--timezone", "'rule_files': ", "")

// open checks the flags and finds the logs.
func (in *input) open(cmd *cobra.Command, args []string) error {
	in.parsing.Repair = !in.noRepair
	options, err := in.parsing.Options()
	if err != nil {
		return errors.New(flagNames.Replace(err.Error()))
	}
	if stdin, _ := cmd.InOrStdin().(*os.File); len(args) == 0 && isTerminal(stdin) {
		return errors.New("name a file or a folder, or pipe a log in")
	}
	in.reader.Options, in.reader.Stdin = options, cmd.InOrStdin()
	if in.logs, in.problems = source.Find(args); len(in.logs) == 0 {
		return errors.Join(in.problems...)
	}
	in.reader.Survey(in.logs)
	return nil
}

// read reads the logs, up to parallel at once. It fails only if a sink does.
func (in *input) read(cmd *cobra.Command, parallel int, sinkFor func(source.Log) source.Sink) error {
	group, ctx := errgroup.WithContext(cmd.Context())
	group.SetLimit(parallel)
	for _, log := range in.logs {
		group.Go(func() error {
			err := in.reader.Read(ctx, log, sinkFor(log))
			if _, fatal := errors.AsType[source.SinkError](err); fatal || ctx.Err() != nil {
				return err
			}
			in.mu.Lock()
			defer in.mu.Unlock()
			if errors.Is(err, source.ErrBinary) {
				say(cmd, "skipped %v", err)
			} else if err != nil {
				in.problems = append(in.problems, err)
			}
			return nil
		})
	}
	return group.Wait()
}

// finish says once if a year was guessed, and returns the problems with the input.
func (in *input) finish(cmd *cobra.Command) error {
	if year := in.reader.GuessedYear.Load(); year != 0 {
		say(cmd, "a log does not tell its year, so %d is a guess; give --year if it is wrong", year)
	}
	return errors.Join(in.problems...)
}

func isTerminal(file *os.File) bool { return file != nil && term.IsTerminal(int(file.Fd())) }
