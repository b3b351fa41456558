package recent

import (
	"hash/maphash"

	"github.com/klogscope/klogscope/internal/limits"
)

// setSlots keeps a full set a third empty, so that a search soon meets a free slot.
const setSlots = limits.MaxRecentIDs * 3 / 2

// scatter keeps a sender from choosing ids that crowd one place.
var scatter = maphash.MakeSeed()

// set holds up to limits.MaxRecentIDs hashes. A search touches one place in memory, where a map of
// this size touches several.
type set struct {
	slots []uint64 // 0 marks a free one
	len   int
}

// find returns the slot that holds id, or the free one where it belongs.
func (s *set) find(id uint64) *uint64 {
	for at := maphash.Comparable(scatter, id) % setSlots; ; at = (at + 1) % setSlots {
		if slot := &s.slots[at]; *slot == 0 || *slot == id|1 {
			return slot
		}
	}
}

func (s *set) has(id uint64) bool { return s.len > 0 && *s.find(id) != 0 }

func (s *set) add(id uint64) {
	if s.slots == nil {
		s.slots = make([]uint64, setSlots)
	}
	*s.find(id) = id | 1
	s.len++
}
