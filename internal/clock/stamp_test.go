package clock

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestWallAgreesWithTheTimePackage(t *testing.T) {
	for when := time.Unix(0, 123); when.Year() < maxYear; when = when.Add(197 * time.Hour) {
		stamp := At(when)
		require.Equal(t, when.UnixNano(), stamp.Wall())
	}
}

func TestEpochTellsTheUnitByTheSize(t *testing.T) {
	for _, count := range []float64{1753121332.053930, 1753121332053.9302, 1753121332053930, 1753121332053930000} {
		stamp := Epoch(count)
		assert.Equal(t, int64(1753121332053930000), stamp.Wall())
	}
	assert.Zero(t, Epoch(12.5))
}

func FuzzScanDateTime(f *testing.F) {
	f.Add("2024-02-29T15:04:05.123456789+05:30")
	f.Add("2023-12-31T23:59:59Z")
	f.Fuzz(func(t *testing.T, text string) {
		stamp, n := ScanDateTime(text)
		if want, err := time.Parse(time.RFC3339Nano, text[:n]); err == nil {
			require.Equal(t, want.UnixNano(), stamp.Wall()-int64(stamp.Offset))
		}
		require.True(t, n == 0 || stamp.Valid())
	})
}
