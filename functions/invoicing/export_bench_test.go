package invoicing

import (
	"context"
	"fmt"
	"io"
	"runtime"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"orderflow/flow/store"
	"orderflow/shop/documents"
)

// BenchmarkExport runs the export of all restaurants over the service's step, both in this process, on a real table.
// It reports this process's CPU, since the local database reads a whole partition for each query, which DynamoDB does not.
func BenchmarkExport(b *testing.B) {
	for _, invoices := range []int{10_000, 50_000} {
		b.Run(fmt.Sprint(invoices), func(b *testing.B) {
			h := migrated(b)
			const atOnce = 50
			for first := 0; first < invoices; first += atOnce {
				require.NoError(b, h.Table.Run(b.Context(), func(ctx context.Context, tx *store.Tx) error {
					for n := first; n < first+atOnce; n++ {
						at := newYearsEve.Add(time.Duration(n) * time.Second)
						(&account{Invoice: &Invoice{
							OrderID: fmt.Sprintf("ord-%026d", n), RestaurantID: fmt.Sprint("res-", n/documents.MaxPage), Number: int64(n%documents.MaxPage + 1), Seller: seller,
							IssuedAt: at, IssuedOn: at.Format(time.DateOnly), TotalMinor: 2450, TaxMinor: 408, Currency: "GBP",
						}}).enter(ctx, tx, 0)
					}
					return nil
				}))
			}
			var memory runtime.MemStats
			var peak uint64
			before := cpuTime(b)
			for b.Loop() {
				found := 0
				require.NoError(b, documents.WriteCSV(b.Context(), io.Discard, documents.Search{From: "2027-01", To: "2027-01"},
					func(ctx context.Context, next documents.Search) (p page, err error) {
						err = h.Call(ctx, documents.StepList, next, &p)
						runtime.GC()
						runtime.ReadMemStats(&memory)
						found, peak = found+len(p.Items), max(peak, memory.HeapAlloc)
						return p, err
					}))
				require.Equal(b, invoices, found)
			}
			b.ReportMetric(float64((cpuTime(b)-before).Microseconds())/float64(b.N*invoices), "CPU-µs/invoice")
			b.ReportMetric(float64(peak)/(1<<20), "live-MiB")
		})
	}
}

func cpuTime(b *testing.B) time.Duration {
	var used syscall.Rusage
	require.NoError(b, syscall.Getrusage(syscall.RUSAGE_SELF, &used))
	return time.Duration(used.Utime.Nano() + used.Stime.Nano())
}
