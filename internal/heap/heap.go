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

// SetFloor takes effect unless GOGC is set. GOMEMLIMIT still applies.
func SetFloor() {
	if os.Getenv("GOGC") == "" {
		adjust(struct{}{})
	}
}

// adjust runs after each collection, when the object that it leaves behind has been found dead.
func adjust(struct{}) {
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/globals:bytes"}, {Name: "/gc/scan/stack:bytes"}}
	metrics.Read(samples)
	debug.SetGCPercent(percentFor(samples[0].Value.Uint64(), samples[1].Value.Uint64()+samples[2].Value.Uint64()))
	runtime.AddCleanup(new(*int), adjust, struct{}{})
}

// percentFor inverts Go's goal of live + (live+roots) × percent, which is never under 4 MiB × percent.
func percentFor(live, roots uint64) int {
	const standard, smallestGoal = 100, 4 << 20
	if live >= floor/2 {
		return standard
	}
	return max(standard, int(min((floor-live)*100/max(live+roots, 1), floor*100/smallestGoal)))
}
