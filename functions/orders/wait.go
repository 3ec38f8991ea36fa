package orders

import (
	"time"

	"orderflow/flow/workflow"
)

// question is what the fulfilment workflow can wait for.
type question string

const (
	askPayment    question = "payment"
	askSchedule   question = "schedule"
	askRestaurant question = "restaurant"
	askDelivery   question = "delivery"
)

// wait is the workflow's latest question, and the task that its answer resumes.
type wait struct {
	Question question `json:"question"`
	workflow.Task
}

// await keeps the newest task, and moves the order to the status in which it waits. For the kitchen, submit does that.
func (o *order) await(w wait) {
	if o.Wait == nil || !w.OlderThan(o.Wait.Task) {
		o.Wait = &w
	}
	switch w.Question {
	case askSchedule:
		o.schedule()
	case askDelivery:
		o.confirm()
	}
}

// answers reports whether the order holds the answer to a question. A cancellation answers them all.
func (o *order) answers(q question) bool {
	switch q {
	case askPayment:
		return o.ChallengePassed || o.Status != awaitingPayment
	case askSchedule:
		return o.TimeToCook || scheduled.before(o.Status)
	case askRestaurant:
		return !o.Status.before(accepted)
	}
	return o.Status.final()
}

func (o *order) waiting() bool { return o.Wait != nil && !o.answers(o.Wait.Question) }

// noteDue keeps the time from which the audit counts an order that does not move as stuck.
func (o *order) noteDue(now time.Time) {
	if o.waiting() || o.Run.Settled {
		o.Run.Due = time.Time{}
	} else if o.Run.Due.IsZero() {
		o.Run.Due = now
	}
}
