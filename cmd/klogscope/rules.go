package main

import (
	"cmp"
	"errors"
	"fmt"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/klogscope/klogscope/internal/classify"
	"github.com/klogscope/klogscope/internal/record"
)

func newRulesCommand() *cobra.Command {
	var files []string
	cmd := &cobra.Command{
		Use:     "rules [FILE]...",
		Short:   "List the rules in the order they are tried, and run their examples",
		Example: "  klogscope rules my-rules.yaml",
		RunE: func(cmd *cobra.Command, args []string) error {
			catalog, err := classify.Load(append(files, args...))
			if err != nil {
				return err
			}
			return listRules(cmd, catalog)
		},
	}
	cmd.Flags().StringArrayVar(&files, "rules", nil, "YAML `file` that adds or disables rules, as for the other commands")
	return cmd
}

func listRules(cmd *cobra.Command, catalog *classify.Catalog) error {
	table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "RULE\tEVENT\tEXAMPLES\tFROM")
	var failures []error
	examples := 0
	for _, rule := range catalog.Rules {
		count, problems := len(rule.Examples.Match)+len(rule.Examples.NoMatch), catalog.Check(rule)
		result := fmt.Sprintf("%d ok", count)
		if len(problems) > 0 {
			result = fmt.Sprintf("%d FAILED", len(problems))
		}
		for _, problem := range problems {
			failures = append(failures, fmt.Errorf("%s: rule %q: %w", rule.File, rule.Name, problem))
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", record.Printable(rule.Name), cmp.Or(rule.Event, "-"), result, rule.File)
		examples += count
	}
	fmt.Fprintf(table, "%d rules, %d examples, %d failed\n", len(catalog.Rules), examples, len(failures))
	return errors.Join(table.Flush(), errors.Join(failures...))
}
