package heap

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestGoalStaysAtTheFloorUntilGoWouldPassIt(t *testing.T) {
	const mib, roots = 1 << 20, 1 << 20
	for _, live := range []uint64{0, mib, 8 * mib, 30 * mib} {
		percent := uint64(percentFor(live, roots))
		assert.InEpsilon(t, floor, max(live+(live+roots)*percent/100, 4*mib*percent/100), 0.01, "%d MiB alive", live/mib)
	}
	assert.Equal(t, 100, percentFor(200*mib, roots))
}
