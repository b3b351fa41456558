// Package recent recognises records that the Collector replays. One failing exporter makes it
// send a batch again to every consumer of the pipeline.
package recent

import (
	"encoding/binary"

	"github.com/zeebo/xxh3"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/klogscope/klogscope/internal/limits"
)

// IDs remembers between limits.MaxRecentIDs and twice as many ids. It is not safe for concurrent use.
type IDs struct {
	// Replays and Forgotten count the ids recognised, and those that left the window. The caller resets them.
	Replays, Forgotten int64

	young, old set
}

// Seen reports whether the record with this uid has come from the writer before, and remembers it.
// A record with no uid is always new.
func (ids *IDs) Seen(writer uint64, uid string) bool {
	return uid != "" && ids.seen(xxh3.HashStringSeed(uid, writer))
}

// SeenBatch is Seen for a whole slice of records, most of which have no uid. It tells a retry by
// the times at which its records were first observed.
func (ids *IDs) SeenBatch(writer uint64, records plog.LogRecordSlice) bool {
	if records.Len() == 0 {
		return false
	}
	first, last := records.At(0), records.At(records.Len()-1)
	if first.ObservedTimestamp() == 0 && first.Timestamp() == 0 {
		return false
	}
	var key [7 * 8]byte
	for i, word := range [...]uint64{
		uint64(records.Len()), uint64(first.ObservedTimestamp()), uint64(first.Timestamp()), xxh3.HashString(first.Body().Str()),
		uint64(last.ObservedTimestamp()), uint64(last.Timestamp()), xxh3.HashString(last.Body().Str()),
	} {
		binary.LittleEndian.PutUint64(key[8*i:], word)
	}
	return ids.seen(xxh3.HashSeed(key[:], writer))
}

func (ids *IDs) seen(id uint64) bool {
	if ids.young.has(id) || ids.old.has(id) {
		ids.Replays++
		return true
	}
	if ids.young.len == limits.MaxRecentIDs {
		ids.Forgotten += int64(ids.old.len)
		ids.old, ids.young = ids.young, set{}
	}
	ids.young.add(id)
	return false
}

// Writer hashes the attributes of a resource for which keep is true, in any order.
func Writer(resource pcommon.Resource, keep func(key string) bool) uint64 {
	var sum uint64
	for key, value := range resource.Attributes().All() {
		if keep == nil || keep(key) {
			sum += xxh3.HashStringSeed(value.AsString(), xxh3.HashString(key))
		}
	}
	return sum
}
