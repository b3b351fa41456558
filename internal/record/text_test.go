package record

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestIsCleanSeesEveryByteAtEveryPosition(t *testing.T) {
	for length := 1; length <= 25; length++ {
		for at := range length {
			for value := range 256 {
				text := []byte(strings.Repeat("\x01", length))
				text[at] = byte(value)
				assert.Equal(t, value > 0 && value < 0x80, IsClean(string(text)), "%q", text)
			}
		}
	}
	assert.True(t, IsClean("took 15µs in all"))
}
