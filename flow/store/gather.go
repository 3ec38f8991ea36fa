package store

import (
	"context"
	"sync"
	"time"
)

// gatherTime ends the wait for a handler that neither reads nor ends, as when it waits for another of its batch.
const gatherTime = time.Second

// gathering makes one read of those that a batch's handlers make side by side.
// The read leaves when every handler that still runs has asked.
type gathering struct {
	table *Table

	mu      sync.Mutex
	running int
	next    *sharedRead
}

type sharedRead struct {
	keys    []Key
	readers int
	closed  chan struct{} // it takes no more keys

	once  sync.Once
	items map[Key]item
	err   error
}

// fetch is Table.fetch, for one handler.
func (g *gathering) fetch(ctx context.Context, keys []Key) (map[Key]item, error) {
	read := g.join(keys)
	select {
	case <-read.closed:
	case <-time.After(gatherTime):
		g.mu.Lock()
		if g.next == read {
			g.close()
		}
		g.mu.Unlock()
	}
	read.once.Do(func() { read.items, read.err = g.table.fetch(ctx, read.keys) })
	switch {
	case read.readers == 1:
		return read.items, read.err
	case read.err != nil: // the fault may be another handler's, such as a key that is too long
		return g.table.fetch(ctx, keys)
	}
	own := make(map[Key]item, len(keys))
	for _, key := range keys {
		own[key] = read.items[key]
	}
	return own, nil
}

func (g *gathering) join(keys []Key) *sharedRead {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.next == nil {
		g.next = &sharedRead{closed: make(chan struct{})}
	}
	read := g.next
	read.keys = append(read.keys, keys...)
	if read.readers++; read.readers == g.running {
		g.close()
	}
	return read
}

// leave says that a handler has ended.
func (g *gathering) leave() {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.running--; g.next != nil && g.next.readers == g.running {
		g.close()
	}
}

func (g *gathering) close() {
	close(g.next.closed)
	g.next = nil
}
