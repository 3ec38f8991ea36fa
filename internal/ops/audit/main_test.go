package audit_test

import (
	"testing"

	"orderflow/internal/ops/ledger/ledgertest"
)

func TestMain(m *testing.M) { ledgertest.Main(m) }
