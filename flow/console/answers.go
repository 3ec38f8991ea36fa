package console

import (
	"fmt"
	"maps"
	"net/url"
	"sync"
	"time"

	"orderflow/internal/runtime/layout"
)

// These parameters of a page's address name an answer. So each tab gets its own, and reloading one repeats nothing.
const (
	answerParam = "answer" // show it
	typedParam  = "typed"  // only fill in its form again
)

// answer is a form that was sent, and what came of it.
type answer struct {
	press
	reply Reply
	// unsure says that it ended with an error, and may have taken effect.
	unsure bool

	at   time.Time
	done chan struct{}
}

// answers keeps a day's answers.
type answers struct {
	mu   sync.Mutex
	byID map[string]*answer
}

// once runs act for the first of several equal presses. The others wait for it, and get its answer.
func (all *answers) once(p press, act func(*answer)) *answer {
	all.mu.Lock()
	maps.DeleteFunc(all.byID, func(_ string, old *answer) bool { return time.Since(old.at) > 24*time.Hour })
	a, repeated := all.byID[p.id()]
	if !repeated {
		a = &answer{press: p, at: time.Now(), done: make(chan struct{})}
		all.byID[p.id()] = a
	}
	all.mu.Unlock()
	if repeated {
		<-a.done
		return a
	}
	defer close(a.done)
	act(a)
	return a
}

// find waits for an answer that is under way. It is nil for an ID that names none.
func (all *answers) find(id string) *answer {
	all.mu.Lock()
	a := all.byID[id]
	all.mu.Unlock()
	if a != nil {
		<-a.done
	}
	return a
}

// address is where the browser goes to be told.
func (a *answer) address() string {
	switch {
	case a.reply.Location == "":
		return withParam(a.from, answerParam, a.id())
	case a.reply.Notice == nil:
		return a.reply.Location
	}
	return withParam(a.reply.Location, answerParam, a.id())
}

func withParam(address, name, value string) string {
	to, err := url.Parse(address)
	if err != nil {
		return address
	}
	query := to.Query()
	query.Set(name, value)
	to.RawQuery = query.Encode()
	return to.String()
}

// takeParams removes the console's own parameters from an address, and returns what it had.
func takeParams(address *url.URL) url.Values {
	had, rest := address.Query(), address.Query()
	rest.Del(answerParam)
	rest.Del(typedParam)
	if len(rest) < len(had) {
		address.RawQuery = rest.Encode()
	}
	return had
}

func digest(parts ...string) string { return layout.Digest(fmt.Sprintf("%q", parts)) }
