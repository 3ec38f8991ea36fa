package console

import "cmp"

// Question is what an action asks before it does anything.
type Question struct {
	// Title is the question itself, and Text what follows from a yes.
	Title, Text string
	Details     []string
	// Yes and No label the two answers.
	Yes, No string
	// Danger colours the yes as something that is hard to take back.
	Danger bool
}

// Ask is the reply of an action that is not yet [Request.Confirmed]. A yes runs the action again, with the same form.
func Ask(q Question) Reply {
	q.Yes, q.No = cmp.Or(q.Yes, "Yes"), cmp.Or(q.No, "No")
	return Reply{Title: q.Title, Template: "question.html", Data: q}
}

type questionPage struct {
	Question
	Action, Back string
	Answered     bool
}

// yes is the press that confirms the question in an answer. It is the same however often the question is shown.
func (a *answer) yes() press {
	p := a.press
	p.showing.id, p.confirmed = a.id(), true
	return p
}

// pageIn is the page that an action answered with.
func (c *Console) pageIn(a *answer) (Reply, showing) {
	page := a.reply
	page.Refresh = 0
	q, asks := page.Data.(Question)
	if !asks {
		return page, newShowing()
	}
	page.Data = questionPage{Question: q, Action: a.action, Back: withParam(a.from, typedParam, a.id())}
	if given := c.answers.find(a.yes().id()); given != nil {
		page.Data, page.Notice = questionPage{Question: q, Back: a.from, Answered: true}, given.reply.Notice
	}
	return page, a.yes().showing
}
