package recent

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/klogscope/klogscope/internal/limits"
)

func TestTheWindowHoldsAtLeastTheLimitAndAtMostTwiceThat(t *testing.T) {
	var ids IDs
	const total = 2*limits.MaxRecentIDs + 1
	for n := range total {
		if ids.Seen(1, strconv.Itoa(n)) {
			t.Fatalf("%d is new", n)
		}
	}
	assert.Equal(t, int64(limits.MaxRecentIDs), ids.Forgotten)
	assert.True(t, ids.Seen(1, strconv.Itoa(total-limits.MaxRecentIDs)))
	assert.False(t, ids.Seen(1, "0"))
	assert.False(t, ids.Seen(2, strconv.Itoa(total-1)))
	assert.Equal(t, int64(1), ids.Replays)
}
