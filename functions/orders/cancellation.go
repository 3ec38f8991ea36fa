package orders

import "orderflow/events"

// tooLateAt is the first status at which each reason can no longer cancel an order.
var tooLateAt = map[events.CancelReason]status{
	events.ReasonOutOfStock:         awaitingRestaurant,
	events.ReasonPaymentDeclined:    scheduled,
	events.ReasonPaymentTimeout:     scheduled,
	events.ReasonCustomer:           accepted,
	events.ReasonRestaurantRejected: accepted,
	events.ReasonRestaurantTimeout:  accepted,
	events.ReasonPaymentFailed:      confirmed,
	events.ReasonSystem:             confirmed,
	events.ReasonRestaurant:         outForDelivery,
	events.ReasonDeliveryTimeout:    outForDelivery,
	events.ReasonAdmin:              delivered,
}

func (o *order) mayCancel(reason events.CancelReason) bool {
	answered := reason == events.ReasonPaymentTimeout && o.ChallengePassed
	return o.Status.before(tooLateAt[reason]) && !answered
}

// cancel reports whether the order is cancelled, by this call or an earlier one.
func (o *order) cancel(reason events.CancelReason) bool {
	if o.mayCancel(reason) {
		o.Status, o.CancelReason = cancelled, reason
		o.announce(events.OrderCancelled{Order: o.summary(), Reason: reason, Confirmed: o.Confirmed, Code: o.CancelCode, ChallengeFailed: o.ChallengeFailed})
		o.refundRemainder()
	}
	return o.Status == cancelled
}

// followWithdrawal cancels a confirmed order whose job or ticket has been called off.
func (o *order) followWithdrawal(reason events.CancelReason, pickedUp bool) {
	if o.mayCancel(reason) {
		o.FoodStayed = !pickedUp
		o.cancel(reason)
	}
}

// foodMayHaveLeft is what a cancelled order can tell without its job. The delivery time-out always asks the job first.
func (o *order) foodMayHaveLeft() bool {
	return o.Confirmed && !o.FoodStayed && o.CancelReason != events.ReasonDeliveryTimeout
}

// close ends a cancelled order's compensation. A capture may have slipped in before the
// void, and is then owed back. The order stays unsettled if a compensation is unfinished.
func (o *order) close(capturedMinor int64, finished bool) {
	if o.Status == cancelled {
		o.CapturedMinor = max(o.CapturedMinor, capturedMinor)
		o.refundRemainder()
		o.Run.Settled = o.Run.Settled || finished
	}
}
