package delivery

import (
	"fmt"
	"slices"
	"strings"

	"orderflow/flow/auth"
	"orderflow/flow/store"
	"orderflow/shop"
)

const (
	courierIndex = "courier" // each region's open jobs, and each courier's own by status
	statusIndex  = "status"  // every job by status
)

func jobKey(orderID string) store.Key { return store.NewKey("job", orderID) }

func (j *job) Entries() []store.Entry {
	if !j.exists() {
		return nil
	}
	sort, byStatus := store.Join(store.Time(j.OpenedAt), j.OrderID), store.FewShards.Of(string(j.Status.listedAs()), j.OrderID)
	entries := []store.Entry{{Index: statusIndex, Partition: byStatus, Sort: sort}}
	switch {
	case j.Status == open && j.Region != "":
		entries = append(entries, store.Entry{Index: courierIndex, Partition: regionPartition(j.Region), Sort: sort})
	case j.CourierID != "":
		entries = append(entries, store.Entry{Index: courierIndex, Partition: courierPartition(j.CourierID, j.Status.listedAs()), Sort: sort})
	}
	return entries
}

// listedAs keeps a job where it is at its pickup, since each move in an index is two writes.
func (s status) listedAs() status {
	if s == pickedUp {
		return claimed
	}
	return s
}

func courierPartition(courierID string, s status) string { return store.Join(courierID, string(s)) }

func regionPartition(region string) string {
	return store.Join("region", strings.ToLower(region), string(open))
}

// everywhere reports whether a caller's role is limited to no region.
func everywhere(caller auth.Identity) bool { return caller.IsAdmin() || caller.Has(shop.RoleCourier) }

// regionsOf lists the partition of each of a courier's regions, once.
func regionsOf(caller auth.Identity) (partitions []string) {
	for _, region := range caller.IDs(shop.RoleCourier) {
		partitions = append(partitions, regionPartition(region))
	}
	slices.Sort(partitions)
	return slices.Compact(partitions)
}

// jobsFor selects what a caller may see in some statuses, newest first, and in those that are listed with them.
func jobsFor(caller auth.Identity, wanted []status) store.Query {
	query := store.Query{Index: courierIndex, IndexOf: map[string]string{}, Descending: true, Filter: fmt.Sprint(wanted)}
	for _, s := range shop.Listings(wanted, status.listedAs) {
		switch {
		case caller.IsAdmin(), s == open && everywhere(caller):
			for _, shard := range store.FewShards.All(string(s)) {
				query.Partitions, query.IndexOf[shard] = append(query.Partitions, shard), statusIndex
			}
		case s == open:
			query.Partitions = append(query.Partitions, regionsOf(caller)...)
		default:
			query.Partitions = append(query.Partitions, courierPartition(caller.Subject, s))
		}
	}
	return query
}

// visibleTo agrees with jobsFor.
func (j *job) visibleTo(caller auth.Identity) bool {
	return j.inReachOf(caller) && (j.Status == open || j.CourierID == caller.Subject || caller.IsAdmin())
}

// inReachOf is false for another region's job, unless the courier took it before their role changed.
func (j *job) inReachOf(caller auth.Identity) bool {
	return j.exists() && (everywhere(caller) || j.CourierID == caller.Subject || slices.Contains(regionsOf(caller), regionPartition(j.Region)))
}
