package restaurants

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"reflect"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"orderflow/events"
	"orderflow/flow/api"
	"orderflow/flow/store"
)

// A menu is too large for one transaction, so it is loaded in batches. Each PUT takes a turn, and each batch
// commits only while that turn is the latest. A later PUT so stops an earlier one, and then puts right whatever differs.

// menuLoad is the row of the latest turn. Its digest and classes are there only until it has finished.
type menuLoad struct {
	Turn       int64    `json:"turn"`
	Digest     string   `json:"digest,omitempty"`
	TaxClasses []string `json:"tax_classes,omitempty"`
}

func loadKey(restaurantID string) store.Key { return restaurantKey(restaurantID).Child("load") }

func (l menuLoad) unfinished() bool { return l.Digest != "" }

// batchDishes, with an event each and the turn's row, are within a transaction's 100 rows.
const batchDishes = 49

const batchesUnderWay = 3

var errMenuOvertaken = api.Conflict("menu_overtaken", "a later PUT of the menu has taken over from this one")

// loader carries out one PUT of a menu.
type loader struct {
	table  *store.Table
	change MenuChange
	storedMenu
	want wanted
	turn int64
}

func loadMenu(ctx context.Context, table *store.Table, restaurantID string, change MenuChange) (Menu, error) {
	// Read before the dishes, so that a turn which is taken while they are read shows.
	var before menuLoad
	row, err := store.Read[menuLoad](ctx, table, loadKey(restaurantID))
	if err != nil {
		return Menu{}, err
	}
	setIfGiven(&before, row)

	l := &loader{table: table, change: change}
	if err := l.compare(ctx, restaurantID); err != nil {
		return Menu{}, err
	}
	if !before.unfinished() && len(l.differences()) == 0 && reflect.DeepEqual(l.layout, l.want.layout) {
		return l.want.menu(l.restaurant, l.want.dishes), nil
	}
	if l.turn, err = store.Do(ctx, table, l.takeTurn); err != nil {
		return Menu{}, err
	}
	if before.unfinished() || l.turn != before.Turn+1 { // another PUT may have written since the dishes were read
		if err := l.compare(ctx, restaurantID); err != nil {
			return Menu{}, err
		}
	}
	if err := l.writeAll(ctx); err != nil {
		return Menu{}, err
	}
	return l.want.menu(l.restaurant, l.want.dishes), nil
}

// writeAll commits the batches in order, since each is guarded by the turn's row. The next few are read and worked out meanwhile.
func (l *loader) writeAll(ctx context.Context) error {
	var batches errgroup.Group
	batches.SetLimit(batchesUnderWay)
	committed := func() error { return nil }
	for rest, last := l.differences(), false; !last; {
		batch := rest[:min(len(rest), batchDishes)]
		rest, last = rest[len(batch):], len(rest) <= batchDishes
		earlier, isLast := committed, last
		committed = sync.OnceValue(func() error {
			return l.table.Run(ctx, func(ctx context.Context, tx *store.Tx) error {
				err := l.write(ctx, tx, batch, isLast)
				return cmp.Or(earlier(), err)
			})
		})
		batches.Go(committed)
	}
	return batches.Wait()
}

// compare reads what is stored, and checks the PUT against it.
func (l *loader) compare(ctx context.Context, restaurantID string) (err error) {
	if l.storedMenu, err = readMenu(ctx, l.table, restaurantID); err == nil {
		l.want, err = l.change.check(l.restaurant, byID(l.dishes))
	}
	return err
}

// difference is a dish to store, or to remove if next is nil.
type difference struct {
	id   string
	next *Dish
}

// differences has the removals last, so that a load which is cut short has taken nothing off sale too early.
func (l *loader) differences() (all []difference) {
	stored, kept := byID(l.dishes), byID(l.want.dishes)
	for _, d := range l.want.dishes {
		if !reflect.DeepEqual(stored[d.DishID], d) {
			all = append(all, difference{d.DishID, d})
		}
	}
	for _, d := range l.dishes {
		if kept[d.DishID] == nil {
			all = append(all, difference{id: d.DishID})
		}
	}
	return all
}

// takeTurn shares the turn of an unfinished PUT of the same menu, so that a repeat does not stop its original.
func (l *loader) takeTurn(ctx context.Context, tx *store.Tx) (turn int64, err error) {
	id := l.restaurant.RestaurantID
	if err := tx.Prefetch(ctx, restaurantKey(id), loadKey(id), layoutKey(id)); err != nil {
		return 0, err
	}
	r, err := store.Get[restaurant](ctx, tx, restaurantKey(id))
	if err != nil {
		return 0, err
	}
	var classes []string
	for _, d := range l.want.dishes {
		if d.TaxClass != "" && !slices.Contains(classes, d.TaxClass) {
			if err := checkClass("sections", d.TaxClass, r.TaxRates); err != nil { // it was dropped just now
				return 0, err
			}
			classes = append(classes, d.TaxClass)
		}
	}
	body, err := json.Marshal(l.change.Sections)
	if err != nil {
		return 0, err
	}
	sum := sha256.Sum256(body)
	tx.Put(layoutKey(id), l.want.layout)
	err = store.Update(ctx, tx, loadKey(id), func(load *menuLoad) error {
		if digest := hex.EncodeToString(sum[:]); load.Digest != digest {
			*load = menuLoad{Turn: load.Turn + 1, Digest: digest, TaxClasses: classes}
		}
		turn = load.Turn
		return nil
	})
	return turn, err
}

func (l *loader) write(ctx context.Context, tx *store.Tx, batch []difference, last bool) error {
	id := l.restaurant.RestaurantID
	keys := []store.Key{loadKey(id)}
	for _, d := range batch {
		keys = append(keys, dishKey(id, d.id))
	}
	if err := tx.Prefetch(ctx, keys...); err != nil {
		return err
	}
	load, err := store.Get[menuLoad](ctx, tx, loadKey(id))
	switch {
	case err != nil:
		return err
	case load.Turn != l.turn:
		return errMenuOvertaken
	case !load.unfinished():
		return nil // a PUT that shares the turn has done the rest
	case last:
		tx.Put(loadKey(id), menuLoad{Turn: l.turn})
	}
	for _, d := range batch {
		if err := l.settle(ctx, tx, d); err != nil {
			return err
		}
	}
	return nil
}

func (l *loader) settle(ctx context.Context, tx *store.Tx, change difference) error {
	id := l.restaurant.RestaurantID
	if change.next == nil {
		return removeDish(ctx, tx, id, change.id)
	}
	_, err := store.Apply(ctx, tx, dishKey(id, change.id), func(d *Dish) ([]events.Event, error) {
		if d.DishID != "" && l.want.keepsAvailable[change.id] {
			change.next.Available = d.Available // it may have sold out since it was listed
		}
		return store.One(d.become(*change.next), nil)
	})
	return err
}
