package payments

import (
	"context"

	"golang.org/x/sync/errgroup"

	"orderflow/events"
	"orderflow/flow/api"
	"orderflow/flow/inbox"
	"orderflow/flow/personal"
	"orderflow/flow/store"
)

var personalData = personal.Data{
	Export: export, ErasedBy: events.CustomerErased{},
	Related: personal.Rows("payment", paymentKey, func(p *payment) *PaymentReply { return new(p.reply()) }),
}

func export(ctx context.Context, table *store.Table, customerID, _ string) (page store.Page[personal.Item], err error) {
	w, err := store.Read[wallet](ctx, table, walletKey(customerID))
	if w != nil && w.ID != "" {
		page.Items = []personal.Item{{Kind: "wallet", Data: wallet{ID: w.ID}}}
	}
	return page, err
}

// eraseWallet forgets a wallet only once the provider has, and no stored reply shows it.
func (d Deps) eraseWallet(ctx context.Context, tx *store.Tx, e events.CustomerErased) (inbox.FollowUp, error) {
	key := walletKey(e.CustomerID)
	w, err := store.Peek[wallet](ctx, tx, key)
	if w == nil || w.ID == "" || w.Erasure >= e.Erasure {
		return inbox.FollowUp{}, err
	}
	return inbox.FollowUp{
		Call: func(ctx context.Context) error {
			var both errgroup.Group
			both.Go(func() error { return d.Provider.DeleteWallet(ctx, w.ID) })
			both.Go(func() error { return forgetReplies(ctx, tx.Table(), w.ID) })
			return both.Wait()
		},
		Record: func(ctx context.Context, tx *store.Tx) error {
			return store.Update(ctx, tx, key, func(stored *wallet) error {
				if stored.ID == w.ID {
					*stored = wallet{Erasure: e.Erasure}
				}
				return nil
			})
		},
	}, nil
}

func forgetReplies(ctx context.Context, table *store.Table, walletID string) (err error) {
	for done := false; !done && err == nil; {
		done, err = store.Do(ctx, table, func(ctx context.Context, tx *store.Tx) (bool, error) { return api.Forget(ctx, tx, walletID) })
	}
	return err
}
