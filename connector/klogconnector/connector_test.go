package klogconnector

import (
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/component/componenttest"
	"go.opentelemetry.io/collector/confmap"
	"go.opentelemetry.io/collector/connector/connectortest"
	"go.opentelemetry.io/collector/consumer/consumertest"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"

	"github.com/klogscope/klogscope/connector/klogconnector/internal/metadata"
	"github.com/klogscope/klogscope/connector/klogconnector/internal/metadatatest"
	"github.com/klogscope/klogscope/internal/enginetest"
)

const oldLog = `W0301 10:00:00.000000       1 d.go:1] Failed calling webhook, failing open a: EOF
I0301 10:00:01.000000       1 trace.go:1] Trace[1]: "Get" (01-Mar-2020 10:00:00.000) (total time: 1000ms):
`

func TestBadConfigurationNamesTheKey(t *testing.T) {
	for key, value := range map[string]any{"metrics_flush_interval": "0s", "metrics_expiration": "-1s", "max_series": 0, "max_age": "-1s"} {
		config := createDefaultConfig()
		require.NoError(t, confmap.NewFromStringMap(map[string]any{key: value}).Unmarshal(config))
		assert.ErrorContains(t, confmap.Validate(config), "'"+key+"'")
	}
}

func TestMetricsComeOnTheTickerAndAtShutdown(t *testing.T) {
	for _, interval := range []time.Duration{time.Millisecond, time.Hour} {
		config, sink := createDefaultConfig().(*Config), &consumertest.MetricsSink{}
		config.MetricsFlushInterval = interval
		c, err := NewFactory().CreateLogsToMetrics(t.Context(), connectortest.NewNopSettings(metadata.Type), config, sink)
		require.NoError(t, err)
		require.NoError(t, c.Start(t.Context(), componenttest.NewNopHost()))
		require.NoError(t, c.ConsumeLogs(t.Context(), enginetest.Logs("api", oldLog)))
		if interval < time.Hour {
			require.Eventually(t, func() bool { return len(sink.AllMetrics()) > 1 }, time.Minute, time.Millisecond)
		}
		require.NoError(t, c.Shutdown(t.Context()))
		assert.Equal(t, 4, sink.AllMetrics()[0].MetricCount())
	}
}

func counted(t *testing.T, telemetry *componenttest.Telemetry, name string) int64 {
	metric, err := telemetry.GetMetric(name)
	require.NoError(t, err)
	require.NoError(t, telemetry.Shutdown(t.Context()))
	return metric.Data.(metricdata.Sum[int64]).DataPoints[0].Value
}

func TestMaxAgeKeepsABacklogOutOfTheMetrics(t *testing.T) {
	config, sink, telemetry := createDefaultConfig().(*Config), &consumertest.MetricsSink{}, componenttest.NewTelemetry()
	config.MaxAge = time.Hour
	c, err := NewFactory().CreateLogsToMetrics(t.Context(), metadatatest.NewSettings(telemetry), config, sink)
	require.NoError(t, err)
	require.NoError(t, c.Start(t.Context(), componenttest.NewNopHost()))
	require.NoError(t, c.ConsumeLogs(t.Context(), enginetest.Logs("api", oldLog)))
	require.NoError(t, c.Shutdown(t.Context()))
	assert.Empty(t, sink.AllMetrics())
	assert.Equal(t, int64(2), counted(t, telemetry, "otelcol_connector_klog_skipped"))
}

func TestTheNextPipelinesErrorsAreCountedAndNotPassedBack(t *testing.T) {
	telemetry := componenttest.NewTelemetry()
	c, err := NewFactory().CreateLogsToTraces(t.Context(), metadatatest.NewSettings(telemetry), createDefaultConfig(), consumertest.NewErr(errors.New("down")))
	require.NoError(t, err)
	require.NoError(t, c.ConsumeLogs(t.Context(), enginetest.Logs("api", oldLog)))
	assert.Equal(t, int64(1), counted(t, telemetry, "otelcol_connector_klog_failed_sends"))
}
