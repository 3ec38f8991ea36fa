package orders

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"orderflow/events"
	"orderflow/flow/bulk"
	"orderflow/flow/event"
	"orderflow/flow/schedule"
	"orderflow/flow/service"
	"orderflow/flow/store"
	"orderflow/flow/timer"
	"orderflow/shop"
	"orderflow/shop/contact"
	"orderflow/shop/period"
)

const (
	forever = "forever"
	day     = 24 * time.Hour
)

// PersonalDataDays is applied by a daily sweep, so it reaches orders that ended before it was set, and costs nothing while it is not.
var PersonalDataDays = service.Setting{
	Name: "personalDataDays", Default: forever, Doc: "How many days after an order ends its personal details are erased.",
	Parse: func(typed string) (string, error) {
		if strings.EqualFold(strings.TrimSpace(typed), forever) {
			return forever, nil
		}
		days, err := service.Count(1, 3650)(typed)
		if err != nil {
			err = errors.New("expected a whole number of days from 1 to 3650, or forever")
		}
		return days, err
	},
}

// retention is zero if details are kept for ever.
func retention() time.Duration { return time.Duration(PersonalDataDays.Int()) * day }

// sweep is a stretch of the times at which orders were placed. Its row holds the last.
type sweep struct {
	From string `json:"from,omitempty"`
	To   string `json:"to,omitempty"`
}

const (
	sweepJob    bulk.Job[sweep, order]       = "retention"
	expiryTimer timer.Timer[events.OrderRef] = "expiry"
)

var sweepKey = store.NewKey("retention")

func (p privacy) background() []service.Work {
	return []service.Work{
		erasureTimer.Effect(p.stint), expiryTimer.On(p.expire, orderKey, contact.Key),
		schedule.On("retention-sweep", "0 3 * * *", "UTC", startSweep), sweepJob.Each(sweep.query, setExpiry, nil),
	}
}

// startSweep takes in the orders that could fall due before the next sweep.
func startSweep(ctx context.Context, tx *store.Tx, _ time.Time) error {
	return store.Update(ctx, tx, sweepKey, func(last *sweep) error {
		if retention() == 0 { // timers lapse meanwhile, so a later setting starts from the first order
			*last = sweep{}
			return nil
		}
		to := store.Time(sweptUpTo(tx.Now()))
		if to <= last.To {
			return nil
		}
		*last = sweep{From: last.To, To: to}
		return sweepJob.Start(ctx, tx, store.Time(tx.Now()), *last)
	})
}

// sweptUpTo leaves a minute for the requests that are under way.
func sweptUpTo(now time.Time) time.Time { return now.Add(day - retention() - time.Minute) }

// expireIfSwept is for an order that ends. That moves it in the index, so a sweep that is passing may miss it.
func expireIfSwept(ctx context.Context, tx *store.Tx, o *order) {
	if retention() > 0 && o.PlacedAt.Before(sweptUpTo(tx.Now().Add(store.IndexLag))) {
		expiryTimer.Set(ctx, tx, o.ID, tx.Now().Add(retention()), events.OrderRef{OrderID: o.ID})
	}
}

func (s sweep) query() store.Query {
	q := narrowest(shop.Search{}, statuses, period.Period{})
	q.From, q.To, q.Descending = s.From, s.To, false
	return q
}

func setExpiry(ctx context.Context, tx *store.Tx, _ sweep, _ store.Key, o *order) error {
	if !o.Erased {
		expiryTimer.Set(ctx, tx, o.ID, o.PlacedAt.Add(retention()), events.OrderRef{OrderID: o.ID})
	}
	return nil
}

var endings = []string{events.OrderDelivered{}.Kind().Type, events.OrderUndelivered{}.Kind().Type, events.OrderCancelled{}.Kind().Type}

func isEnding(e event.Envelope) bool { return slices.Contains(endings, e.Type) }

// expire erases an order whose time has come, or else sets its timer again. The log says when it ended.
func (p privacy) expire(ctx context.Context, tx *store.Tx, in events.OrderRef) error {
	if retention() == 0 {
		tx.Put(sweepKey, sweep{}) // the setting may be back before the next sweep
		return nil
	}
	h, err := readHistory(ctx, tx, in.OrderID)
	if err != nil || h.order.Erased {
		return err
	}
	next := tx.Now().Add(day)
	if ending := slices.IndexFunc(h.story, isEnding); ending >= 0 {
		if due := h.story[ending].Time.Add(retention()); due.After(tx.Now()) {
			next = due
		} else if reached, err := p.eraseSome(ctx, tx, h, false); err != nil || reached == orderBare {
			return err
		} else if reached == moreToErase {
			next = tx.Now()
		}
	}
	expiryTimer.Set(ctx, tx, in.OrderID, next, in)
	return nil
}
