// Package servicetest runs one service against a real table of its own, with no stack.
//
// [New] returns a [Harness], which takes requests, events and steps as the service's function would. [CheckDeliveries]
// and [CheckRoutes] test in one call what every service must get right, and [Harness.Storm] adds AWS's faults.
// Package stacktest is for tests of the whole application.
//
// The tables are in the local stack's database, which starts on first use. Under -short, a test that needs it is skipped.
package servicetest

import (
	"context"
	"crypto/rand"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aws/aws-lambda-go/events"
	"github.com/stretchr/testify/require"

	"orderflow/flow/api"
	"orderflow/flow/service"
	"orderflow/flow/store"
	"orderflow/internal/dev/tabletest"
	"orderflow/internal/runtime/bearer"
	"orderflow/internal/runtime/private"
	"orderflow/localstack/dynamotest"
)

// Harness is a service under test. Its methods may be called concurrently.
type Harness struct {
	Service service.Definition
	Table   *store.Table

	t       testing.TB
	signer  *bearer.Signer
	gateway func(context.Context, events.APIGatewayProxyRequest) events.APIGatewayProxyResponse

	late     atomic.Int64 // how far Advance and ExpireLeases have put the clock forward
	storming bool

	mu        sync.Mutex
	sequences map[string]int64
}

// New gives a service an empty table.
func New(t testing.TB, definition service.Definition) *Harness {
	t.Helper()
	key, err := bearer.NewLocalKey()
	require.NoError(t, err)
	signer, err := bearer.LocalSigner(key)
	require.NoError(t, err)
	verifier, err := bearer.NewVerifier(bearer.Config{PublicKey: signer.PublicKey()})
	require.NoError(t, err)
	table := NewTable(t, definition)
	h := &Harness{
		Service: definition, Table: table, t: t, signer: signer, sequences: map[string]int64{},
		gateway: api.Inside(private.Key{}).Gateway(definition.Routes, table, verifier),
	}
	h.SetClock(nil)
	return h
}

// SetClock tells the service the time. Nil means the real one.
func (h *Harness) SetClock(now func() time.Time) {
	if now == nil {
		now = time.Now
	}
	h.late.Store(0)
	h.late.Store(0)
	store.Inside(private.Key{}, h.Table).Clock = func() time.Time { return now().Add(time.Duration(h.late.Load())) }
}

// NewTable makes an empty table with a service's indexes.
func NewTable(t testing.TB, definition service.Definition) *store.Table {
	t.Helper()
	table := definition.Table(dynamotest.Client(t), definition.Name+"-"+rand.Text())
	store.Inside(private.Key{}, table).Never &^= store.Queries // tests look behind the service through this table too
	lendEngine(t, table, definition.Workflows)
	require.NoError(t, tabletest.Create(t.Context(), table, definition))
	return table
}
