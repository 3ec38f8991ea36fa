package console

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"orderflow/flow/event"
	"orderflow/internal/ops/dlq"
	"orderflow/internal/ops/manifest"
)

// The map has three columns: publishers, their events, and subscribers. services.html draws to these measures.
const (
	mapWidth    = 1080
	cardWidth   = 200
	cardHeight  = 46
	eventX      = 290
	eventWidth  = 190
	eventPitch  = 23
	groupGap    = 14
	mapHeadroom = 30
	hues        = 6 // in drawings.css
)

type serviceMap struct {
	Height      int
	Publishers  []card
	Events      []eventNode
	Subscribers []card
	Edges       []edge
	Services    []card
}

type card struct {
	manifest.Service
	dlq.Depth
	X, Y, Hue int
	// Omnivore says that it reads every type. Its lines would bury the others', so they show only when asked for.
	Omnivore bool
}

type eventNode struct {
	Type, Publisher string
	Subscribers     []string
	Y, Hue          int
}

// edge joins an event to a card. From and To are the names by which the script lights it.
type edge struct {
	From, To, Path string
	Hue            int // the publisher's
	Faint          bool
}

func services(ctx context.Context, r Request) (Reply, error) {
	depths, err := dlq.Depths(ctx, r.ledger)
	if err != nil {
		return Reply{}, err
	}
	return Reply{Title: "Services", Template: "services.html", Data: drawMap(r.ledger.Manifest, depths), Refresh: r.Pace()}, nil
}

func drawMap(deployed manifest.Manifest, depths map[string]*dlq.Depth) serviceMap {
	var m serviceMap
	for _, service := range deployed.Services {
		m.Services = append(m.Services, card{Service: service, Depth: *cmp.Or(depths[service.Name], &dlq.Depth{})})
	}
	m.placePublishers()
	m.placeSubscribers()
	return m
}

// placePublishers puts each beside its events, the busiest first.
func (m *serviceMap) placePublishers() {
	m.Height = mapHeadroom
	for _, publisher := range slices.SortedStableFunc(slices.Values(m.Services), func(a, b card) int { return len(b.Publishes) - len(a.Publishes) }) {
		types := typesOf(publisher.Publishes)
		if len(types) == 0 {
			continue
		}
		height := max(len(types)*eventPitch, cardHeight)
		publisher.Y, publisher.Hue = m.Height+height/2, len(m.Publishers)%hues
		for i, name := range types {
			y := publisher.Y + (2*i+1-len(types))*eventPitch/2
			m.Events = append(m.Events, eventNode{name, publisher.Name, m.readersOf(name), y, publisher.Hue})
			m.Edges = append(m.Edges, edge{From: "from-" + publisher.Name, To: name, Path: curve(cardWidth, publisher.Y, eventX, y), Hue: publisher.Hue})
		}
		m.Publishers, m.Height = append(m.Publishers, publisher), m.Height+height+groupGap
	}
}

// placeSubscribers sorts them by the mean height of their events, which keeps the crossings few.
func (m *serviceMap) placeSubscribers() {
	for _, subscriber := range m.Services {
		if len(subscriber.Subscribes) == 0 {
			continue
		}
		read := m.readBy(subscriber)
		for _, event := range read {
			subscriber.Y += event.Y / len(read)
		}
		if subscriber.Omnivore = len(read) == len(m.Events); subscriber.Omnivore {
			subscriber.Y = m.Height
		}
		m.Subscribers = append(m.Subscribers, subscriber)
	}
	slices.SortStableFunc(m.Subscribers, func(a, b card) int { return a.Y - b.Y })
	m.Height = max(m.Height, mapHeadroom+len(m.Subscribers)*(cardHeight+groupGap))
	for i := range m.Subscribers {
		subscriber := &m.Subscribers[i]
		subscriber.X, subscriber.Y = mapWidth-cardWidth, mapHeadroom+(2*i+1)*(m.Height-mapHeadroom)/(2*len(m.Subscribers))
		for _, event := range m.readBy(*subscriber) {
			path := curve(eventX+eventWidth, event.Y, subscriber.X, subscriber.Y)
			m.Edges = append(m.Edges, edge{event.Type, "to-" + subscriber.Name, path, event.Hue, subscriber.Omnivore})
		}
	}
}

func (m *serviceMap) readersOf(eventType string) (names []string) {
	for _, service := range m.Services {
		if service.Reads(eventType) {
			names = append(names, service.Name)
		}
	}
	return names
}

func (m *serviceMap) readBy(subscriber card) []eventNode {
	return slices.DeleteFunc(slices.Clone(m.Events), func(event eventNode) bool { return !subscriber.Reads(event.Type) })
}

func curve(x1, y1, x2, y2 int) string {
	return fmt.Sprintf("M%[1]d %[2]dC%[5]d %[2]d %[5]d %[4]d %[3]d %[4]d", x1, y1, x2, y2, (x1+x2)/2)
}

// typesOf names each type once, however many versions it has.
func typesOf(kinds []event.Kind) (types []string) {
	for _, kind := range kinds {
		if !slices.Contains(types, kind.Type) {
			types = append(types, kind.Type)
		}
	}
	return types
}
