package layout

import (
	"crypto/sha256"
	"encoding/hex"
)

// Digest stands in a row for text that is too long or too personal to keep. Its parts come from store.Join.
func Digest(parts string) string {
	sum := sha256.Sum256([]byte(parts))
	return hex.EncodeToString(sum[:])
}
