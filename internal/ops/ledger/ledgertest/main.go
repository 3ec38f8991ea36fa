package ledgertest

import (
	"flag"
	"testing"
)

// Main runs more tests at once than there are processors, since these mostly wait for queues.
func Main(m *testing.M) {
	_ = flag.Set("test.parallel", "8")
	m.Run()
}
