package engine

import (
	"encoding/binary"
	"slices"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/klogscope/klogscope/internal/clock"
	"github.com/klogscope/klogscope/internal/record"
)

// recentLines is how many distinct lines may come between two identical ones that are still told apart.
const recentLines = 16

// identities derives record ids from the pod, the printed time and the text. File names, offsets
// and the inferred year are left out, so that every way of reading a log gives the same ids.
type identities struct {
	seed uint64
	// Epoch counts the times that the log went back in time, as when it holds a second copy of itself.
	Epoch  uint64     `json:"epoch,omitempty"`
	Latest int64      `json:"latest,omitempty"`
	Recent []repeated `json:"recent,omitempty"`
}

// repeated counts identical lines, which two failures in one microsecond can be.
type repeated struct {
	Hash  uint64 `json:"hash"`
	Count uint64 `json:"count,omitempty"`
}

func seedOf(source record.Source) uint64 {
	return xxh3.HashString(source.Namespace + "/" + source.Pod + "/" + source.Container)
}

func (ids *identities) next(printed *clock.Stamp, resolved int64, text string) [16]byte {
	when := resolved
	if printed.Dated() {
		when = int64(printed.Month*31+printed.Day)*int64(24*time.Hour) + int64(printed.Clock)
		if ids.Latest-when > int64(time.Second) {
			ids.Epoch++
		}
		ids.Latest = when
	}
	hash := xxh3.HashString128Seed(text, ids.seed^uint64(when))
	at := slices.IndexFunc(ids.Recent, func(r repeated) bool { return r.Hash == hash.Lo })
	if at >= 0 {
		ids.Recent[at].Count++
	} else {
		if len(ids.Recent) == recentLines {
			ids.Recent = slices.Delete(ids.Recent, 0, 1)
		}
		at, ids.Recent = len(ids.Recent), append(ids.Recent, repeated{Hash: hash.Lo})
	}
	var input [32]byte
	for i, word := range [...]uint64{hash.Hi, hash.Lo, ids.Epoch, ids.Recent[at].Count} {
		binary.BigEndian.PutUint64(input[8*i:], word)
	}
	return xxh3.Hash128(input[:]).Bytes()
}
