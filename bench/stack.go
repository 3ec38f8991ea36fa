package main

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
	"time"

	"orderflow/flow/auth"
	"orderflow/flow/servicetest/faultproxy"
	"orderflow/internal/dev/build"
	"orderflow/internal/ops/ledger"
	"orderflow/internal/ops/migrations"
	"orderflow/localstack"
	"orderflow/localstack/tools"
	"orderflow/shop"
	"orderflow/shop/client"
)

// site is a local stack of the benchmark's own, with one restaurant.
type site struct {
	*localstack.Stack
	ctx     context.Context
	options localstack.Options
	ledger  *ledger.Ledger
}

const (
	restaurantID = "res-31"
	usualDishes  = 2 // in an order
)

func benchStack(r *run) {
	r.closeLab()
	ctx, source, scratch := r.ctx, r.source, r.scratch
	must(tools.Python(ctx))
	must(tools.CDK(ctx))
	must(build.LocalFunctions(ctx, source, scratch))
	idle := idleBill(ctx, source, scratch) // with this, the caches are as any earlier `up` leaves them
	s := &site{ctx: ctx, options: localstack.Options{Home: filepath.Join(scratch, "home"), Source: source, Temporary: true}}
	defer func() { check(localstack.Down(context.WithoutCancel(ctx), s.options.Home)) }()

	up := timed(s.up)
	s.ledger = must(ledger.Open(ctx, s.AWSConfig(), shop.Name, localstack.Stage))
	check(migrations.Start(ctx, s.ledger, false)) // or they would start later by themselves, and be billed to the orders
	must(migrations.Wait(ctx, s.ledger, time.Minute, func(int) {}))
	edit := s.upAfterEdit(scratch)
	s.openRestaurant()
	var confirmations []time.Duration
	for range r.rounds {
		confirmations = append(confirmations, s.confirm())
	}
	share := s.idleShare()
	t := newTable("The local stack", "what\tfigure")
	show := func(met bool, what, limit, figure string) {
		t.row("%s\t%s", what, figure)
		r.target(met, what, limit, "%s", figure)
	}
	show(up <= time.Minute, "`up` in an empty home, with tools and Go's cache in place", "60 s", seconds(up))
	show(edit <= 10*time.Second, "`up` after an edit to one service", "10 s", seconds(edit))
	show(median(confirmations) <= 3*time.Second, "an order, from placing to confirmed, if the kitchen answers at once", "3 s", seconds(median(confirmations)))
	show(share < 0.15, "the idle stack's share of a core", "15%", fmt.Sprintf("%.1f%%", 100*share))
	t.end()

	proxy := faultproxy.New(s.Endpoint)
	defer proxy.Close()
	s.options.FunctionEndpoint = proxy.URL
	s.up()
	order := s.meterOrders(proxy)
	dollars := printBill(order, s.booksBill(proxy, order.lastID))
	printLines("The idle bill, in dollars a month", idle)
	r.timeCommands(s, order.lastID)

	r.target(dollars <= 350, "a million delivered orders, with the checks of their books", "$350, and the aim is $300", "$%.0f", dollars)
}

func (s *site) up() { s.Stack = must(localstack.Up(s.ctx, s.options)) }

// upAfterEdit adds a file to orders, the largest service, through an overlay that leaves the checkout alone.
func (s *site) upAfterEdit(scratch string) time.Duration {
	mark, edit, overlay := rand.Text(), filepath.Join(scratch, "edit.go"), filepath.Join(scratch, "overlay.json")
	check(os.WriteFile(edit, fmt.Appendf(nil, "package orders\nvar Mark string\nfunc init() { Mark = %q[len(alarms):] }\n", mark+mark), 0o600))
	check(os.WriteFile(overlay, encode(object{"Replace": object{filepath.Join(s.options.Source, "functions", "orders", "edit.go"): edit}}), 0o600))
	flags := os.Getenv("GOFLAGS")
	check(os.Setenv("GOFLAGS", flags+" -overlay="+overlay))
	defer func() { check(os.Setenv("GOFLAGS", flags)) }()
	took := timed(s.up)
	shipped := must(os.ReadFile(filepath.Join(filepath.Dir(s.LogFile()), "functions", "orders", "bootstrap")))
	expect(bytes.Contains(shipped, []byte(mark)), "up did not ship the edit")
	return took
}

func (s *site) as(caller auth.Identity) client.Client {
	return client.Client{BaseURL: s.APIURL, Token: must(s.Token(caller, time.Hour))}
}

// patiently bounds a wait for the stack.
func (s *site) patiently(wait func(context.Context) error) {
	ctx, cancel := context.WithTimeout(s.ctx, 2*time.Minute)
	defer cancel()
	check(wait(ctx))
}

func (s *site) openRestaurant() {
	r := restaurant
	r.RestaurantID = restaurantID
	must(s.as(admin).PutRestaurant(s.ctx, r))
	for i := range usualDishes {
		d := dish(i)
		d.DishID = dishID(i)
		must(s.as(admin).PutDish(s.ctx, restaurantID, d))
	}
	s.patiently(func(ctx context.Context) error {
		return s.as(admin).AwaitMenu(ctx, checkout(restaurantID, usualDishes, client.CardVisa))
	})
}

func (s *site) place() string { return s.placeWith(newCustomer(), client.CardVisa) }

func (s *site) placeWith(customer auth.Identity, card string) string {
	return must(s.as(customer).PlaceOrder(s.ctx, rand.Text(), checkout(restaurantID, usualDishes, card))).OrderID
}

// confirm times an order from its placing until it is seen confirmed, with a kitchen that accepts at once.
func (s *site) confirm() (took time.Duration) {
	var id string
	s.patiently(func(ctx context.Context) error {
		took = timed(func() {
			id = s.place()
			must(s.as(admin).AwaitTicket(ctx, restaurantID, id))
			must(s.as(admin).ActOnTicket(ctx, restaurantID, id, client.Accept))
			must(s.as(admin).AwaitOrder(ctx, id, client.Confirmed))
		})
		return nil
	})
	s.settle(id, "InvoiceIssued")
	return took
}

// idleShare is the part of one core that the stack's processes take while nothing happens.
func (s *site) idleShare() float64 {
	const watched = 10 * time.Second
	used := func() (total time.Duration) {
		for _, entry := range must(os.ReadDir("/proc")) {
			if pid, err := strconv.Atoi(entry.Name()); err == nil {
				if group, _ := syscall.Getpgid(pid); group == s.PID {
					total += cpuTime(pid)
				}
			}
		}
		return total
	}
	before := used()
	time.Sleep(watched)
	return (used() - before).Seconds() / watched.Seconds()
}
