package integration

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/constant"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/component"

	"github.com/klogscope/klogscope/connector/klogconnector"
	"github.com/klogscope/klogscope/exporter/klogreportexporter"
	"github.com/klogscope/klogscope/extension/klogencodingextension"
	"github.com/klogscope/klogscope/internal/classify"
	"github.com/klogscope/klogscope/internal/enginetest"
	"github.com/klogscope/klogscope/internal/settings"
	"github.com/klogscope/klogscope/internal/signals"
	"github.com/klogscope/klogscope/processor/klogprocessor"
	"github.com/klogscope/klogscope/receiver/klogreceiver"
)

func doc(t *testing.T, path string) string { return enginetest.File(t, enginetest.Path(path)) }

var tableRow = regexp.MustCompile("(?m)^\\| `([^`]+)` \\|([^|]*)\\|")

// table returns the second cell of each row under a heading, by the first.
func table(page, heading string) map[string]string {
	_, section, _ := strings.Cut(page, "\n## "+heading+"\n")
	section, _, _ = strings.Cut(section, "\n## ")
	cells := map[string]string{}
	for _, row := range tableRow.FindAllStringSubmatch(section, -1) {
		cells[row[1]] = strings.Trim(row[2], " `")
	}
	return cells
}

// defaults returns a configuration's keys with their defaults, as the tables print them.
func defaults(config reflect.Value, prefix string, into map[string]string) map[string]string {
	for field, value := range config.Fields() {
		key, _, _ := strings.Cut(field.Tag.Get("mapstructure"), ",")
		switch isOurs := strings.Contains(field.Type.PkgPath(), "klogscope"); {
		case !field.IsExported() || field.Type == reflect.TypeFor[settings.Parsing]():
		case key == "":
			defaults(value, prefix, into)
		case value.Kind() == reflect.Struct && isOurs:
			defaults(value, key+"::", into)
		case value.Kind() == reflect.Struct || value.IsZero() && value.Kind() != reflect.Bool:
			into[prefix+key] = ""
		default:
			into[prefix+key] = fmt.Sprint(value)
		}
	}
	return into
}

func TestConfigurationTables(t *testing.T) {
	for folder, factory := range map[string]component.Factory{
		"receiver/klogreceiver": klogreceiver.NewFactory(), "processor/klogprocessor": klogprocessor.NewFactory(),
		"connector/klogconnector": klogconnector.NewFactory(), "exporter/klogreportexporter": klogreportexporter.NewFactory(),
		"extension/klogencodingextension": klogencodingextension.NewFactory(),
	} {
		want := defaults(reflect.ValueOf(factory.CreateDefaultConfig()).Elem(), "", map[string]string{})
		assert.Equal(t, want, table(doc(t, folder+"/README.md"), "Configuration"), folder)
	}
	want := defaults(reflect.ValueOf(settings.Parsing{}), "", map[string]string{})
	assert.Equal(t, want, table(doc(t, "docs/configuration.md"), "Parsing"))
}

// constants evaluates the exported constants of a file, which must not depend on its imports.
func constants(t *testing.T, path string) map[string]constant.Value {
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, enginetest.Path(path), nil, 0)
	require.NoError(t, err)
	checked, _ := (&types.Config{Error: func(error) {}}).Check("p", files, []*ast.File{file}, nil)
	values := map[string]constant.Value{}
	for _, name := range checked.Scope().Names() {
		if c, ok := checked.Scope().Lookup(name).(*types.Const); ok && c.Exported() {
			values[name] = c.Val()
		}
	}
	require.NotEmpty(t, values)
	return values
}

func TestLimitsTable(t *testing.T) {
	want := map[string]string{}
	for name, value := range constants(t, "internal/limits/limits.go") {
		switch n, _ := constant.Int64Val(value); {
		case n%(1<<20) == 0:
			want[name] = fmt.Sprint(n>>20, " MiB")
		case n%(1<<10) == 0:
			want[name] = fmt.Sprint(n>>10, " KiB")
		default:
			want[name] = strconv.FormatInt(n, 10)
		}
	}
	assert.Equal(t, want, table(doc(t, "docs/reliability.md"), "Limits"))
}

func TestDataModelNamesEverything(t *testing.T) {
	page, names := doc(t, "docs/data-model.md"), classify.Causes()
	for _, value := range constants(t, "internal/record/names.go") {
		names = append(names, constant.StringVal(value))
	}
	for _, rule := range classify.Builtin().Rules {
		for key := range rule.Attributes {
			names = append(names, key)
		}
		if rule.Event != "" {
			names = append(names, rule.Event)
		}
	}
	for _, name := range names {
		assert.Contains(t, page, "`"+name+"`")
	}
	for _, instrument := range signals.Instruments {
		kind, labels := "counter", ""
		if instrument.Bounds != nil {
			kind = "histogram, " + instrument.Unit
		}
		if instrument.Labels != nil {
			labels = "`" + strings.Join(instrument.Labels, "`, `") + "` "
		}
		row := fmt.Sprintf("| `%s` | %s | %s|", instrument.Name, kind, labels)
		assert.Contains(t, page, row)
	}
	assert.Len(t, table(page, "Metrics"), len(signals.Instruments))
}

func TestFlagTables(t *testing.T) {
	flags := func(text string) map[string]bool {
		found := map[string]bool{"--help": true}
		for _, match := range regexp.MustCompile("(?m)(?:^ +(?:-., )?|`)(--[a-z-]+)").FindAllStringSubmatch(text, -1) {
			found[match[1]] = true
		}
		return found
	}
	var help []byte
	for _, command := range []string{"parse", "report", "send", "rules"} {
		output, err := exec.Command(binary(t, "klogscope"), command, "--help").Output()
		require.NoError(t, err)
		help = append(help, output...)
	}
	assert.Equal(t, flags(string(help)), flags(doc(t, "docs/cli.md")))
}

func firstYAML(t *testing.T, page string) string {
	_, block, _ := strings.Cut(doc(t, page), "```yaml\n")
	block, _, _ = strings.Cut(block, "```")
	path := filepath.Join(t.TempDir(), "example.yaml")
	require.NoError(t, os.WriteFile(path, []byte(block), 0o600))
	return path
}

func TestExamplesInTheManualWork(t *testing.T) {
	output, err := exec.Command(binary(t, "otelcol-klog"), "validate", "--config", firstYAML(t, "docs/configuration.md")).CombinedOutput()
	require.NoError(t, err, string(output))
	output, err = exec.Command(binary(t, "klogscope"), "rules", firstYAML(t, "docs/rules.md")).CombinedOutput()
	require.NoError(t, err, string(output))

	keys := table(doc(t, "docs/rules.md"), "Matching")
	for field := range reflect.TypeFor[classify.Rule]().Fields() {
		if key := field.Tag.Get("yaml"); key != "" && key != "-" {
			assert.Contains(t, keys, key)
		}
	}
}

func TestLinksLeadSomewhere(t *testing.T) {
	link := regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	for _, pattern := range []string{"README.md", "docs/*.md", "*/klog*/README.md"} {
		pages, err := filepath.Glob(enginetest.Path(pattern))
		require.NoError(t, err)
		require.NotEmpty(t, pages)
		for _, page := range pages {
			for _, match := range link.FindAllStringSubmatch(enginetest.File(t, page), -1) {
				target := filepath.Join(filepath.Dir(page), cmp.Or(match[1], filepath.Base(page)))
				if _, err := os.Stat(target); assert.NoError(t, err, page) && match[2] != "" {
					heading := regexp.MustCompile(`(?im)^#+ ` + strings.ReplaceAll(match[2], "-", "[ -]") + `$`)
					assert.True(t, heading.MatchString(enginetest.File(t, target)), "%s: %s", page, match[0])
				}
			}
		}
	}
}
