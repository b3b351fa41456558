// Package heap keeps the garbage collector from running more often than klogscope's programs need.
//
// They allocate fast and keep little. Go collects each time the heap doubles, which with a few
// megabytes alive is dozens of times a second. Only programs use this package: a component must not
// tune a process that it does not own.
package heap

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// floor is the size that the heap may reach before it is collected. One whose live part is over half
// of that is collected as Go would.
const floor = 64 << 20

// ceiling is a memory limit that holds while the percentage is raised. The adjustment can come a
// collection late, and a high percentage of a heap that has grown meanwhile would be far too much.
const ceiling = floor * 3 / 2

const standardPercent = 100

// SetFloor takes effect unless GOGC is set. GOMEMLIMIT still applies.
func SetFloor() {
	if os.Getenv("GOGC") == "" {
		adjust(debug.SetMemoryLimit(-1))
	}
}

// adjust runs after each collection, when the object that it leaves behind has been found dead.
func adjust(usersLimit int64) {
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/globals:bytes"}, {Name: "/gc/scan/stack:bytes"}}
	metrics.Read(samples)
	percent, limit := percentFor(samples[0].Value.Uint64(), samples[1].Value.Uint64()+samples[2].Value.Uint64()), usersLimit
	if percent > standardPercent {
		limit = min(limit, ceiling)
	}
	debug.SetGCPercent(percent)
	debug.SetMemoryLimit(limit)
	runtime.AddCleanup(new(*int), adjust, usersLimit)
}

// percentFor inverts Go's goal of live + (live+roots) × percent, which is never under 4 MiB × percent.
func percentFor(live, roots uint64) int {
	const smallestGoal = 4 << 20
	if live >= floor/2 {
		return standardPercent
	}
	return max(standardPercent, int(min((floor-live)*100/max(live+roots, 1), floor*100/smallestGoal)))
}
